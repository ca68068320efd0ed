#include "app/cli/arguments.h"
#include "engine/platform/address.h"
#include "engine/platform/os/os.h"
#include "engine/platform/parallel.h"
#include "engine/platform/text.h"
#include "ui/common/translations.h"
#include "ui/window/launch.h"
#include "ui/window/main_window.h"
#include "ui/window/single_window.h"

#include <QAction>
#include <QApplication>
#include <QFileInfo>

#include <cstdio>

namespace {

using namespace loupe;

constexpr int failure = 2;

struct Arguments {
    std::vector<std::string> files;
    std::optional<std::string> tensor;
    std::string script;
    std::string lesson;
    std::size_t step = 0;
    std::string backend;
    std::string tab;
    std::string screenshot;
    std::string theme;
    std::vector<int> size;
    bool sample = false;
    bool present = false;
    bool newWindow = false;
};

void declare(CLI::App& parser, Arguments& arguments) {
    parser.set_version_flag("--version", "TensorLoupe " LOUPE_VERSION);
    parser.add_option("FILE", arguments.files,
                      "Files, shard indexes, model folders or addresses to open, or a workspace or a lesson");
    parser.add_flag("--new-window", arguments.newWindow, "Do not hand the files to a window that is open");
    parser.add_flag("--sample", arguments.sample, "Open the bundled sample checkpoint");
    parser.add_option("--script", arguments.script, "Run this script in the console, once the files are open");
    parser.add_option("--lesson", arguments.lesson, "Open the bundled lesson with this name, or this lesson file");
    parser.add_option("--step", arguments.step, "Start the lesson at this step")->check(CLI::Range(1, 100'000));
    parser.add_flag("--present", arguments.present, "Start in the presentation mode");
    parser
        .add_option("--backend", arguments.backend, "Where kernels run: auto, cpu, vulkan, or vulkan:N for one device")
        ->excludes("--lesson");
    parser.add_option("--tensor", arguments.tensor, "Show the tensor with this name");
    std::vector<std::string> tabs;
    std::ranges::transform(tabKinds(), std::back_inserter(tabs), &TabKind::name);
    parser.add_option("--tab", arguments.tab, "Show this tab")->check(CLI::IsMember(tabs));
    parser.add_option("--theme", arguments.theme, "Use this theme, for this run")
        ->check(CLI::IsMember({"light", "dark"}));
    parser.add_option("--size", arguments.size, "The size of the window, as in 1366x768")
        ->delimiter('x')
        ->expected(2)
        ->allow_extra_args(false)
        ->check(CLI::Range(200, 8000));
    parser.add_option("--screenshot", arguments.screenshot,
                      "Wait until every job is done, save the window as PNG and exit");
}

void complain(const std::string& message) {
    std::fputs(("tensorloupe: " + printable(message) + "\n").c_str(), stderr);
}

Launch::Request requestOf(const Arguments& arguments) {
    Launch::Request request{.lesson = QString::fromStdString(arguments.lesson),
                            .step = arguments.step > 0 ? std::optional(arguments.step - 1) : std::nullopt,
                            .script = QString::fromStdString(arguments.script),
                            .screenshot = QString::fromStdString(arguments.screenshot)};
    for (const std::string& file : arguments.files) {
        const std::string extension = extensionOf(pathFromUtf8(file));
        if (extension != ".loupe" && extension != ".lesson")
            request.files << QString::fromStdString(typedLocation(file));
        else if (!std::exchange(extension == ".loupe" ? request.workspace : request.lesson,
                                QString::fromStdString(file))
                      .isEmpty())
            fail("only one workspace or lesson can be open");
    }
    if (arguments.sample)
        request.files << MainWindow::samplePath();
    if (arguments.tensor)
        request.tensor = QString::fromStdString(*arguments.tensor);
    if (!arguments.backend.empty())
        request.backend = ops::BackendChoice::named(arguments.backend);
    request.tab = Workbench::tabNamed(QString::fromStdString(arguments.tab));
    if (!request.lesson.isEmpty() &&
        (!request.files.isEmpty() || !request.workspace.isEmpty() || !request.script.isEmpty()))
        fail("a lesson has its own workspace, so it is opened alone");
    return request;
}

/// A workspace or a lesson would take the place of the open window's work, and options would change that window.
bool onlyOpensFiles(const Arguments& arguments, const Launch::Request& request) {
    return !request.files.isEmpty() && request.workspace.isEmpty() && request.script.isEmpty() && !request.backend &&
           !arguments.present && arguments.theme.empty() && arguments.size.empty();
}

void carryOutForAnother(MainWindow& window, const Launch::Request& request) {
    auto* launch = new Launch(window, request);
    launch->setParent(&window);
    QObject::connect(launch, &Launch::carriedOut, launch, &QObject::deleteLater);
    window.setWindowState(window.windowState() & ~Qt::WindowMinimized);
    window.raise();
    window.activateWindow();
}

int showWindow(const Arguments& arguments) {
    const Launch::Request request = requestOf(arguments);
    std::optional<SingleWindow> single;
    if (arguments.screenshot.empty()) {
        single.emplace(Preferences::defaultPath());
        if (!arguments.newWindow && onlyOpensFiles(arguments, request) && single->handOver(request))
            return 0;
        single->claim();
    }
    // A screenshot neither depends on the user's settings nor changes them.
    const QString path = arguments.screenshot.empty() ? Preferences::defaultPath() : QString();
    const Preferences preferences = path.isEmpty() ? Preferences() : Preferences::read(path);
    MainWindow window(preferences, path);
    window.findChild<QAction*>("present")->setChecked(arguments.present);
    if (!arguments.size.empty())
        window.resize(arguments.size[0], arguments.size[1]);
    else if (!arguments.screenshot.empty())
        window.resize(1366, 768);

    const Launch launch(window, request);
    if (single)
        QObject::connect(&*single, &SingleWindow::requested, &window,
                         [&window](const Launch::Request& other) { carryOutForAnother(window, other); });
    QObject::connect(&launch, &Launch::failed, [](const QString& message) { complain(message.toStdString()); });
    QObject::connect(&launch, &Launch::finished, [](bool succeeded) { QApplication::exit(succeeded ? 0 : failure); });
    // Last, since under a style sheet each widget is styled anew for each ancestor that it gains. The engine works
    // meanwhile.
    theme().apply(arguments.theme.empty()     ? preferences.theme
                  : arguments.theme == "dark" ? ThemeChoice::Dark
                                              : ThemeChoice::Light);
    window.show();
    return QApplication::exec();
}

} // namespace

int main(int argc, char** argv) try {
    // Parsed before Qt starts, so that --help works without a display.
    CLI::App parser("See what is in a checkpoint, and what is wrong with it.", "tensorloupe");
    Arguments arguments;
    declare(parser, arguments);
    try {
        cli::parseVerbatim(parser, os::startProgram(argc, argv));
    } catch (const CLI::Success& request) {
        return parser.exit(request);
    }
    if ((arguments.tensor || !arguments.tab.empty()) && arguments.files.empty() && !arguments.sample &&
        arguments.script.empty())
        fail("--tensor and --tab need a file or a script");

    int ownArguments = 1;
    const QApplication application(ownArguments, argv);
    QApplication::setApplicationName("TensorLoupe");
    QApplication::setDesktopFileName("org.tensorloupe.TensorLoupe"); // By which Wayland finds the icon.
    QApplication::setApplicationVersion(LOUPE_VERSION);
    installTranslations(QLocale(), QFileInfo(MainWindow::samplePath()).path() + "/translations");
    const int status = showWindow(arguments);
    endPool();
    return status;
} catch (const std::exception& exception) {
    complain(exception.what());
    return failure;
}
