// Writes the pictures of docs/images again. CONTRIBUTING.md has the command.

#include "tests/support/window_driver.h"
#include "ui/storage/diagram_view.h"
#include "ui/storage/storage_panel.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QComboBox>
#include <QTabWidget>

using namespace loupe;
using namespace loupe::testing;
using Tab = Workbench::Tab;

namespace {

class Scene : public WindowDriver {
public:
    Scene() : WindowDriver({.theme = ThemeChoice::Light}) {}

    void run(const QString& code, Tab tab) {
        trigger("openConsole");
        window().console().run(code);
        settle();
        show(tab);
    }

    void show(Tab tab) {
        window().workbench().showTab(tab);
        settle();
    }

    void save(const QString& name, QWidget* part = nullptr) {
        QTest::qWait(1000); // For animations.
        settle();
        if (!(part ? part : &window())->grab().save(LOUPE_SOURCE_DIR "/docs/images/" + name + ".png", nullptr, 0))
            qFatal("cannot write %s", qPrintable(name));
    }
};

void overview() {
    Scene scene;
    scene.open(MainWindow::samplePath());
    scene.save("overview");
}

void trainingRun() {
    Scene scene;
    scene.trigger("openSampleRun");
    QTest::qWait(3000); // A build that has just copied the sample looks like a trainer at work.
    scene.save("run");
}

void console() {
    Scene scene;
    scene.run("a = np.arange(48.).reshape(6, 8)\nb = a[:, ::2]  # strides can say this\nc = a[:, [0, 2]]\nb[2] = -20\n"
              "t = torch.from_numpy(a).t()\nflat = t.reshape(-1)",
              Tab::Overview);
    scene.showTensor("a");
    scene.save("console");
}

void storage() {
    Scene scene;
    scene.run("a = torch.arange(10, 22).reshape(3, 4)\neven = a[:, ::2]\nodd = a[:, 1::2]\nt = a.t()\n"
              "picked = a[[0, 2], 1:3]",
              Tab::Storage);
    scene.showTensor("even");
    scene.show(Tab::Storage);
    scene.run("even[0] = 99", Tab::Storage);
    scene.window().workbench().storagePanel().view().putCursor("even", Index{1, 1});
    scene.save("storage");
}

void opGraph() {
    Scene scene;
    scene.run("w = torch.tensor([0.5, -1.0], requires_grad=True)\nx = torch.tensor([3.0, 1.0])\n"
              "loss = (w * x).tanh().sum()\nloss.backward()",
              Tab::Graph);
    scene.save("graph");
}

void lesson() {
    Scene scene;
    scene.window().openLesson("view-or-copy", 3);
    scene.settle();
    scene.click(*scene.window().findChildren<QWidget*>("choice").last());
    scene.save("lesson");
}

void backends() {
    Scene scene;
    scene.run("x = torch.randn(64, 3, 32, 32)\nw = torch.randn(16, 3, 3, 3)\ny = F.conv2d(x, w, padding=1).tanh()\n"
              "p = F.max_pool2d(y, 2).reshape(64, -1)\nscores = (p @ p.T / 64).softmax(1)\ntotal = scores.cumsum(1)",
              Tab::Overview);
    scene.trigger("compareBackends");
    scene.save("backends", &scene.find("backendComparison"));
}

void smolLm(const QString& original, const QString& quantized) {
    Scene scene;
    scene.open(original);
    scene.find<QTabWidget>("sections").setCurrentIndex(1);
    scene.save("map");
    scene.showTensor("model.layers.0.self_attn.q_proj.weight");
    scene.trigger("profile");
    scene.save("tensor");
    scene.trigger("profile");
    scene.showTensor("model.embed_tokens.weight");
    scene.click(scene.find("tokenSearch"));
    scene.type("Paris");
    scene.key(Qt::Key_Return);
    scene.save("tokens");
    scene.open(quantized);
    scene.show(Tab::Compare);
    scene.save("compare");
    scene.trigger("showErrorMap");
    scene.choose("errorMap", "Share of each block zeroed");
    scene.trigger("goToWorst");
    scene.save("compare-blocks", scene.find("pairReadout").parentWidget()->parentWidget()->parentWidget());
}

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_SCALE_FACTOR", "1.5");
    const QApplication application(argc, argv);
    for (const auto scene : {overview, trainingRun, console, storage, opGraph, lesson, backends})
        scene();
    if (const QStringList arguments = QApplication::arguments(); arguments.size() == 3)
        smolLm(arguments[1], arguments[2]);
}
