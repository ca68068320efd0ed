#include "engine/history/backend_comparison.h"
#include "engine/ops/creation.h"
#include "engine/ops/views.h"
#include "engine/vulkan/backend.h"
#include "engine/vulkan/device.h"
#include "tests/support/checks.h"
#include "tests/support/console_driver.h"
#include "tests/support/script_driver.h"
#include "tests/support/validation.h"

#include <QDir>
#include <QTemporaryDir>

using namespace loupe;
using namespace loupe::testing;
using Kind = ops::BackendChoice::Kind;
using kernel::DeviceInfo;

namespace {

/// A console whose device is the machine's best, as `edit` describes it.
struct DeviceDriver : ScriptDriver {
    explicit DeviceDriver(
        const std::function<void(DeviceInfo&)>& edit = [](DeviceInfo&) {}, Kind kind = Kind::Vulkan)
        : info(ops::Backends().open({Kind::Vulkan})) {
        edit(info);
        interpreter().backends().pretend({{info}});
        interpreter().useBackend({kind});
    }

    DeviceInfo info;
};

} // namespace

/// Memory, transfers, the choice of a device, and what happens when it fails.
class DeviceTest : public QObject {
    Q_OBJECT

    ops::Backends m_keepsItOpen;

private slots:
    void initTestCase() {
        startValidating();
        m_keepsItOpen.open({Kind::Vulkan});
    }

    void cleanup() { QCOMPARE(takeValidationMessages().join('\n'), ""); }

    void theValidationLayerNoticesAMissingBarrier() {
        const ScopedValue<PFN_vkCmdPipelineBarrier> none(vkCmdPipelineBarrier, [](auto...) {});
        DeviceDriver().run("torch.ones(4).tolist()");
        LOUPE_VERIFY_CONTAINS(takeValidationMessages().join('\n'), "SYNC-HAZARD");
    }

    void bytesMoveOnlyOnNeed() {
        DeviceDriver driver;
        driver.run("a = torch.tensor([1.0, 2.0, 3.0, 4.0])\nb = a * 2");
        QCOMPARE(driver.memoryLine(), "new, 16 B · upload, 16 B");
        driver.run("c = (a + b)[::2].reshape(2, 1)");
        QVERIFY(!driver.memoryLine().contains("load"));
        QCOMPARE(driver.run("print(c[1].item(), loupe.residency(a), loupe.residency(c))"), "9.0 both device");
        LOUPE_VERIFY_CONTAINS(driver.memoryLine(), "wait and download, 4 B");
        driver.run("z = torch.zeros(1000) + 1");
        QVERIFY(!driver.memoryLine().contains("load"));
    }

    void opsAreSubmittedInBatches() {
        DeviceDriver driver;
        const vulkan::Queue& queue = vulkan::Backend(driver.info).device().queue();
        const std::int64_t before = queue.submissions();
        QCOMPARE(driver.run("a = torch.ones(4)\nfor _ in range(640): a += 1\nprint(a[0].item())"), "641.0");
        QVERIFY(queue.submissions() - before <= 13);
    }

    void viewsAndLazyClonesHoldAcrossBothSides() {
        DeviceDriver driver;
        QCOMPARE(driver.run("a = torch.arange(6.0) * 1\nv = a.numpy()[::2]\nc = a._lazy_clone()\n"
                            "loupe.use_backend('cpu')\nv[1] = -5\nd = a._lazy_clone()\n"
                            "loupe.use_backend('vulkan')\na[1:] += 10\nc[0] = 7\n"
                            "print(a.tolist(), v.tolist(), c.tolist(), d.tolist(), sep='\\n')"),
                 "[0.0, 11.0, 5.0, 13.0, 14.0, 15.0]\n[0.0, 5.0, 14.0]\n[7.0, 1.0, 2.0, 3.0, 4.0, 5.0]\n[0.0, 1.0, "
                 "-5.0, 3.0, 4.0, 5.0]");
    }

    void aWriteOnTheDeviceIsUndoneAndRedone() {
        ConsoleDriver console;
        console.run("loupe.use_backend('vulkan')\na = np.arange(3.0) + 1\na *= 2\nloupe.use_backend('cpu')");
        console.travelTo(2);
        QCOMPARE(console.values("a"), std::vector<double>({1, 2, 3}));
        QVERIFY(console.news().backend.value_or(ops::BackendChoice()).kind == Kind::Vulkan);
        console.travelTo(3);
        QCOMPARE(console.run("print(a + 0)"), "[2. 4. 6.]");
    }

    void aTensorOf300MegabytesIsSplit() {
        DeviceDriver driver;
        QCOMPARE(driver.run("a = torch.zeros(75_000_000)\na[-2] = 5\na += 1\nrows = a.view(7500, 10_000)\n"
                            "print(a.argmax().item(), rows[torch.tensor([0, 7499]), -2].tolist(), rows[:, "
                            "-2].sum().item(), loupe.residency(a))"),
                 "74999998 [1.0, 6.0] 7505.0 device");
    }

    void aReductionOver100MillionElementsLosesNone() {
        DeviceDriver driver;
        QCOMPARE(driver.run("a = torch.ones(100_000_000)\ntotal = a.sum()\nprint(total.item())"), "100000000.0");
        QCOMPARE(driver.tensor("total").storage()->lastWriter(), "vulkan");
    }

    void moreGroupsThanOneRowOfADispatch() {
        DeviceDriver driver([](DeviceInfo& info) { info.mostWork = 1 << 29; });
        QCOMPARE(driver.run("a = torch.zeros(5_700_000, 3)\na += torch.tensor([1.0, 2.0, 3.0])\n"
                            "loupe.use_backend('cpu')\nprint(a.sum(0).tolist())"),
                 "[5700000.0, 11400000.0, 17100000.0]");
    }

    void whatFallsBackSaysWhy() {
        ConsoleDriver console;
        console.run("loupe.use_backend('vulkan')\na = np.ones(3) * 2\nb = np.sort(a)");
        const std::vector<graph::Node>& nodes = console.news().graph->nodes;
        QVERIFY(nodes[1].backend == "vulkan" && nodes[1].fallback.empty() && nodes[1].seconds > 0);
        QVERIFY(nodes[2].backend == "cpu" && nodes[2].fallback == "there is no shader for it");
        DeviceDriver narrow([](DeviceInfo& info) { info.hasFloat64 = info.hasInt64 = false; });
        QCOMPARE(narrow.run("print(torch.tensor([1.0, 2.0, 6.0]).var().item())"), "7.0");
        QVERIFY(std::ranges::any_of(narrow.interpreter().trace().kernels, [](const auto& each) {
            return each.timing.fallback() == "the device has no float64";
        }));
    }

    void theGradientsOfWindowsStayOnTheDevice() {
        const QString code = "x = (torch.arange(288.0) % 7).reshape(2, 4, 6, 6).requires_grad_()\n"
                             "w = (torch.arange(108.0) % 5).reshape(3, 4, 3, 3).requires_grad_()\n"
                             "d = (torch.arange(16.0) % 3).reshape(4, 1, 2, 2).requires_grad_()\n"
                             "y = F.conv2d(F.conv2d(x, d, groups=4, padding=1), w, stride=2, padding=1)\n"
                             "(F.max_pool2d(y, 2).sum() + F.avg_pool2d(y, 2).sum()).backward()\n"
                             "print(x.grad.tolist(), w.grad.tolist(), d.grad.tolist())";
        DeviceDriver driver;
        const QString wanted = ScriptDriver().run(code);
        QVERIFY(wanted.startsWith("[[[["));
        QCOMPARE(driver.run(code), wanted);
        for (const ops::KernelRecord& kernel : driver.interpreter().trace().kernels)
            QVERIFY(kernel.timing.fallback().empty());
    }

    void autoTakesOnlyARealGpuAndOnlyWhereItPays() {
        const Job job;
        const auto pick = [&](DeviceInfo::Kind kind, std::int64_t rows, std::int64_t depth) {
            DeviceDriver driver([&](DeviceInfo& info) { info.kind = kind; }, Kind::Auto);
            const std::vector inputs = {Tensor::zeros(Scalar::Float32, {rows, depth}),
                                        Tensor::zeros(Scalar::Float32, {depth, rows})};
            const std::vector outputs = {Tensor::zeros(Scalar::Float32, {rows, rows})};
            return QString::fromStdString(std::string(
                driver.interpreter().backends().pick({}, kernel::MatMul{}, {inputs, outputs, job}).backend->name()));
        };
        QCOMPARE(pick(DeviceInfo::Kind::Discrete, 2048, 2048), "vulkan");
        QCOMPARE(pick(DeviceInfo::Kind::Software, 2048, 2048), "cpu");
        QCOMPARE(pick(DeviceInfo::Kind::Discrete, 512, 512), "cpu");
        QCOMPARE(pick(DeviceInfo::Kind::Discrete, 12'000, 64), "cpu");
    }

    void runningOutOfMemoryLosesNothing() {
        DeviceDriver driver([](DeviceInfo& info) { info.memory = 32 << 20; });
        const QString message = driver.run("a = torch.ones(5_000_000)\nb = a + 1");
        LOUPE_VERIFY_CONTAINS(message,
                              "is out of memory: tensors take 20 MB of its 33.6 MB, and 20 MB more are needed");
        QCOMPARE(driver.run("print(a[-1].item())\ndel a\nb = torch.ones(7_000_000)\nprint(b[-1].item())"), "1.0\n1.0");
    }

    void autoLeavesADeviceThatOtherProgramsFill() {
        static VkDeviceSize taken = 0;
        const ScopedValue<PFN_vkGetPhysicalDeviceMemoryProperties2> reporting(
            vkGetPhysicalDeviceMemoryProperties2, [](VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* all) {
                vkGetPhysicalDeviceMemoryProperties(device, &all->memoryProperties);
                auto* heaps = static_cast<VkPhysicalDeviceMemoryBudgetPropertiesEXT*>(all->pNext);
                std::ranges::fill(heaps->heapBudget, (64 << 20) - taken);
            });
        DeviceDriver driver([](DeviceInfo& info) {
            info.kind = DeviceInfo::Kind::Discrete;
            info.memory = 64 << 20;
            info.tellsBudget = true;
        });
        QCOMPARE(driver.run("a = torch.ones(4) * 2\nloupe.use_backend('auto')\nprint(loupe.residency(a + 1))"),
                 "device");
        taken = 60 << 20;
        QCOMPARE(driver.run("print(loupe.residency(a + 1), (a + 1).sum().item())"), "host 12.0");
        LOUPE_VERIFY_CONTAINS(driver.run("loupe.use_backend('vulkan')\ntorch.ones(2_000_000)"), "is out of memory");
    }

    void autoGoesOnWithTheCpuAfterAFailedAllocation() {
        DeviceDriver driver([](DeviceInfo& info) {
            info.kind = DeviceInfo::Kind::Discrete;
            info.memory = 128 << 20;
        });
        driver.run("a = torch.ones(2_000_000) * 2\nb = torch.ones(2_000_000) * 3\nc = "
                   "b._lazy_clone()\nloupe.use_backend('auto')");
        driver.interpreter().backends().rest();
        const ScopedValue<PFN_vkAllocateMemory> full(vkAllocateMemory,
                                                     [](auto...) { return VK_ERROR_OUT_OF_DEVICE_MEMORY; });
        QCOMPARE(driver.run("d = a.double()\nc += 1\n"
                            "print(loupe.residency(d), d.sum().item(), b[-1].item(), c[-1].item())"),
                 "host 4000000.0 3.0 4.0");
        QVERIFY(std::ranges::any_of(driver.interpreter().trace().kernels, [](const auto& each) {
            return each.backend == "cpu" && each.timing.fallback() == "the device had no room for it";
        }));
    }

    void aPipelineThatFailsInALaterTileLeavesAWriteInPlaceToTheCpu() {
        DeviceDriver driver([](DeviceInfo& info) {
            info.kind = DeviceInfo::Kind::Discrete;
            info.mostWork = 600;
        });
        // The first tile has two rows, and the last, with one, needs a pipeline of its own.
        driver.run("a = torch.ones(3, 299) * 2\nrow = torch.ones(299) * 1\nloupe.use_backend('auto')");
        static PFN_vkCreateComputePipelines real = vkCreateComputePipelines;
        static int made = 0;
        const ScopedValue<PFN_vkCreateComputePipelines> failing(vkCreateComputePipelines, [](auto... arguments) {
            return ++made == 1 ? real(arguments...) : VK_ERROR_OUT_OF_HOST_MEMORY;
        });
        driver.run("a += row");
        QCOMPARE(made, 2);
        QCOMPARE(driver.run("print(a.min().item(), a.max().item())"), "3.0 3.0");
        LOUPE_VERIFY_CONTAINS(driver.run("loupe.use_backend('vulkan')\na.sin()"), "cannot make a pipeline");
    }

    void dispatchesThatCouldRunLongAreCut() {
        const auto dispatchesOf = [](const QString& setup, const QString& code) {
            DeviceDriver driver([](DeviceInfo& info) { info.mostWork = 1 << 16; });
            driver.run(setup);
            static PFN_vkCmdDispatch real = vkCmdDispatch;
            static int count = 0;
            const ScopedValue<PFN_vkCmdDispatch> counting(vkCmdDispatch,
                                                          [](auto... arguments) { ++count, real(arguments...); });
            const int before = count;
            return driver.run(code).isEmpty() ? count - before : -1;
        };
        const QString matrices = "a = torch.ones(512, 512)";
        QCOMPARE(dispatchesOf(matrices, "b = a[:8] @ a"), 1);
        QCOMPARE(dispatchesOf(matrices, "b = a[:4] @ a"), 16);
        const QString adding =
            "a = torch.zeros(4, dtype=torch.%1)\nb = torch.ones(4096, dtype=torch.%1)\nat = b.long()";
        QCOMPARE(dispatchesOf(adding.arg("float32"), "a = a.index_add_(0, at, b)") -
                     dispatchesOf(adding.arg("int32"), "a = a.index_add_(0, at, b)"),
                 15);
    }

    void onlyCommandsOnTheSameMemoryWaitForEachOther() {
        const vulkan::Backend backend(DeviceDriver().info);
        const auto first = backend.device().newBlock(1024, Filling::Blank);
        const auto second = backend.device().newBlock(1024, Filling::Blank);
        vulkan::Queue& queue = backend.device().queue();
        std::array<std::byte, 4> bytes{};
        first->download(0, bytes, Job());
        queue.fillWithZeros(first->span());
        static PFN_vkCmdPipelineBarrier real = vkCmdPipelineBarrier;
        static int barriers = 0;
        const ScopedValue<PFN_vkCmdPipelineBarrier> counting(vkCmdPipelineBarrier,
                                                             [](auto... arguments) { ++barriers, real(arguments...); });
        queue.fillWithZeros(second->span());
        QCOMPARE(barriers, 0);
        queue.copy(first->span(), second->span());
        QCOMPARE(barriers, 1);
    }

    void losingTheDeviceNamesWhatWasLostAndKeepsTheRest() {
        DeviceDriver driver([](DeviceInfo& info) { --info.mostWork; }); // So that it is a device of its own.
        driver.run("given = torch.tensor([1.0, 2.0])\nmade = given * 2\nview = made[1:]");
        {
            const ScopedValue<PFN_vkQueueSubmit> lost(vkQueueSubmit, [](auto...) { return VK_ERROR_DEVICE_LOST; });
            const QString message = driver.run("late = made + 1");
            LOUPE_VERIFY_CONTAINS(message, "was lost: the device stopped answering");
            LOUPE_VERIFY_CONTAINS(message, "; lost with it: made, view, late");
        }
        LOUPE_VERIFY_CONTAINS(driver.run("made + 1"), "only on a device that has been lost");
        QCOMPARE(driver.run("again = given * 3\nprint(again.tolist(), loupe.residency(again), loupe.residency(made))"),
                 "[3.0, 6.0] device lost");
    }

    void pipelinesAreCachedOnDiskAndADamagedCacheIsPassedOver() {
        const QTemporaryDir folder;
        const QByteArray before = qgetenv("XDG_CACHE_HOME");
        qputenv("XDG_CACHE_HOME", folder.path().toUtf8());
        const QDir cache(folder.filePath("tensorloupe"));
        for (int run = 0; run < 2; ++run) {
            QCOMPARE(DeviceDriver([](DeviceInfo& info) { --info.mostWork; }).run("print((-torch.ones(1)).item())"),
                     "-1.0");
            QFile file(cache.filePath(cache.entryList({"pipelines-*"}).value(0)));
            QVERIFY(file.size() >= 32 && file.resize(9));
        }
        qputenv("XDG_CACHE_HOME", before);
    }

    void aComparisonHasTheErrorAndTimesOfEachOp() {
        ConsoleDriver console;
        console.run("a = torch.arange(1.0, 2000.0)\nb = a.log()[1:]\nfor _ in range(5): c = b.sort()");
        QCOMPARE(console.perform(command::CompareBackends{}), "");
        const std::vector<BackendComparison::Op>& ops = console.news().comparison->ops;
        QCOMPARE(ops.size(), 5);
        QVERIFY(ops[0].error == 0 && ops[1].name == "log" && ops[1].error > 0 && ops[1].error < 3e-7);
        QVERIFY(ops[1].cpuSeconds > 0 && ops[1].deviceSeconds > 0 && ops[1].fallback.empty());
        QVERIFY(ops[4].runs == 3 && !ops[4].fallback.empty());
        QCOMPARE(console.run("print(loupe.backend(), loupe.residency(b))"), "auto host");
    }
};

LOUPE_TEST(DeviceTest)
#include "device_test.moc"
