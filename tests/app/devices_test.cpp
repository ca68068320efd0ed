#include "tests/app/command_line_driver.h"
#include "tests/support/checks.h"

using namespace loupe::testing;

/// The command line's choice of a back end.
class DevicesTest : public CommandLineDriver {
    Q_OBJECT

private slots:
    void devicesAreListedAndAProfileSaysWhatFellBack() {
        const QJsonValue device = QJsonDocument::fromJson(run({"devices", "--json"}).out)["devices"][1];
        QVERIFY(device["backend"] == "vulkan:0" && device["types"].toArray().contains("float32"));
        QVERIFY(device["float_precision"] == 24 && device["epsilon"] == 0x1p-23);
        const QString script = writeFile(m_folder.filePath("v.py"), "import numpy as np\na = np.sort(-np.arange(3))");
        const QJsonValue kernels =
            QJsonDocument::fromJson(run({"run", script, "--json", "--profile", "--backend", "vulkan"}).out)["kernels"];
        QVERIFY(kernels[1]["backend"] == "vulkan" && kernels[1]["seconds"].toDouble() > 0 &&
                kernels[1]["fallback"].isUndefined());
        QVERIFY(kernels[2]["backend"] == "cpu" && kernels[2]["fallback"].isString());
        LOUPE_VERIFY_CONTAINS(run({"run", script, "--profile", "--backend", "vulkan"}).out,
                              "fell back: there is no shader");
    }

    void aMachineWithNoDriverUsesTheCpuUnlessToldNotTo() {
        const QString script = writeFile(m_folder.filePath("large.py"),
                                         "import torch\na = torch.ones(2048, 2048)\nprint((a @ a)[0, 0].item())");
        qputenv("VK_ICD_FILENAMES", "absent.json");
        const std::array outcomes = {run({"devices"}), run({"run", script}),
                                     run({"run", script, "--backend", "vulkan"})};
        qunsetenv("VK_ICD_FILENAMES");
        QVERIFY(outcomes[0].status == 0 && outcomes[0].out.startsWith("cpu: ") &&
                outcomes[0].out.endsWith("no Vulkan driver is installed.\n"));
        QCOMPARE(outcomes[1].out, "2048.0\n");
        QVERIFY(outcomes[2].status == 2 && outcomes[2].err.contains("no Vulkan driver is installed"));
    }
};

LOUPE_TEST(DevicesTest)
#include "devices_test.moc"
