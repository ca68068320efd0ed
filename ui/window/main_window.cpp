#include "ui/window/main_window.h"

#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/console/code_input.h"
#include "ui/console/console_panel.h"
#include "ui/start/start_page.h"
#include "ui/tensor/tensor_panel.h"
#include "ui/window/activity_bar.h"
#include "ui/window/notice_banner.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDir>
#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>

namespace loupe {

MainWindow::MainWindow(Preferences preferences, QString preferencesPath)
    : m_preferences(std::move(preferences)), m_preferencesPath(std::move(preferencesPath)), m_banner(new NoticeBanner),
      m_pages(new QStackedWidget), m_workbench(new Workbench(m_library, m_focus, m_console, m_goTo, m_exporter)) {
    setWindowIcon(icon("tensorloupe"));
    setAcceptDrops(true);
    addFileMenu();
    addViewMenu();
    addGoMenu();
    addRunMenu();
    addHelpMenu();
    addStatusBar();

    m_start = new StartPage(findChild<QAction*>("open"), findChild<QAction*>("openFolder"),
                            findChild<QAction*>("openSample"), findChild<QAction*>("openConsole"));
    m_pages->addWidget(m_start);
    m_pages->addWidget(m_workbench);
    auto* centre = new QWidget;
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(m_banner);
    layout->addWidget(m_pages, 1);
    setCentralWidget(centre);

    connect(m_start, &StartPage::fileChosen, &m_library, &Library::open);
    connect(m_banner, &NoticeBanner::reloadRequested, &m_library, &Library::open);
    connect(&m_library, &Library::opened, this, &MainWindow::welcome);
    connect(&m_library, &Library::aboutToClose, this, [this](const Document* document) {
        if (document->isFile())
            m_banner->withdraw(document->path());
    });
    connect(&m_library, &Library::openFailed, this, [this](const QString& path, const QString& message) {
        m_banner->post({path, message, m_library.documentAt(path) != nullptr});
    });
    connect(&m_focus, &Focus::documentChanged, this, &MainWindow::followDocument);
    connect(&m_focus, &Focus::tensorChanged, this, [this] {
        for (QAction* action : std::as_const(m_needTensor))
            action->setEnabled(m_focus.info() != nullptr);
    });
    connect(&m_library, &Library::saveFailed, this, &MainWindow::report);
    connect(&m_exporter, &PlotExporter::failed, this, &MainWindow::report);
    connect(&m_workbench->tensorPanel(), &TensorPanel::refused, this, &MainWindow::report);

    if (!restoreGeometry(m_preferences.geometry))
        resize(QSize(1366, 820).boundedTo(screen()->availableSize()));
    m_workbench->restoreLayout(m_preferences.docks);
    m_workbench->consolePanel().input().setHistory(m_preferences.history);
    for (QAction* action : std::as_const(m_needTensor))
        action->setEnabled(false);
    showRecentFiles();
    followDocument();
}

// The panels use the members, which would otherwise be gone before them.
MainWindow::~MainWindow() {
    delete centralWidget();
    delete statusBar();
}

QString MainWindow::samplePath() {
    return QDir::cleanPath(QApplication::applicationDirPath() + "/../share/tensorloupe/sample.pt");
}

void MainWindow::addStatusBar() {
    auto* readout = new ElidedLabel(Qt::ElideRight);
    readout->setObjectName("readout");
    readout->setContentsMargins(8, 0, 0, 0);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(readout, 1);
    statusBar()->addPermanentWidget(new ActivityBar(m_library));
    connect(&m_workbench->tensorPanel(), &TensorPanel::readOut, readout, &QLabel::setText);
    const auto saySaved = [readout](const QString& path) {
        readout->setText(tr("Saved %1").arg(QDir::toNativeSeparators(path)));
    };
    connect(&m_exporter, &PlotExporter::saved, readout, saySaved);
    connect(&m_library, &Library::saved, readout, saySaved);
}

void MainWindow::report(const QString& message) {
    m_banner->post({{}, message});
}

void MainWindow::openConsole() {
    if (!m_focus.document())
        m_console.run({}); // Its variables, though there are none yet, are what the panels then show.
    m_workbench->showConsole();
}

void MainWindow::runScript(const QString& path) {
    m_console.runFile(path);
    m_workbench->showConsole();
}

void MainWindow::welcome(Document* document) {
    if (!document->isFile()) {
        connect(document, &Document::failed, this, &MainWindow::report);
        return;
    }
    const QString path = document->path();
    m_banner->withdraw(path);
    connect(document, &Document::changedOnDisk, this,
            [this, path](const QString& message) { m_banner->post({path, message, true}); });
    connect(document, &Document::failed, this,
            [this, path](const QString& message) { m_banner->post({path, message}); });
    if (document->listing().tensors.size() == 1) {
        // A table of one row has little to say. Setting up all the panels in one turn would stall the event loop.
        QTimer::singleShot(1, Qt::PreciseTimer, document, [this, document] {
            if (m_focus.document() == document && !m_focus.tensor())
                m_workbench->showTab(Workbench::Tab::Tensor);
        });
    }
    m_preferences.addRecentFile(path);
    showRecentFiles();
    remember();
}

void MainWindow::followDocument() {
    const Document* document = m_focus.document();
    if (QWidget* page = document ? static_cast<QWidget*>(m_workbench) : m_start; page != m_pages->currentWidget()) {
        m_pages->setCurrentWidget(page);
        document && !document->isFile() ? m_workbench->showConsole() : page->setFocus();
    }
    // Qt takes "[*]" in a title for a placeholder, unless it is doubled.
    setWindowTitle(document ? document->title().replace("[*]", "[*][*]") + " – TensorLoupe" : QString("TensorLoupe"));
    for (QAction* action : std::as_const(m_needDocument))
        action->setEnabled(document != nullptr);
    for (QAction* action : std::as_const(m_needFile))
        action->setEnabled(document && document->isFile());
}

void MainWindow::remember() {
    if (m_preferencesPath.isEmpty())
        return;
    const auto write = [preferences = m_preferences, path = m_preferencesPath](const Job&) {
        preferences.write(path);
        return std::monostate();
    };
    m_remembering = m_library.session().compute<std::monostate>(Priority::Background, write,
                                                                {[](std::monostate) {}, [](const Error&) {}});
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
    m_library.cancelWork();
    m_console.interrupt();
    m_remembering = {};
    m_preferences.history = m_workbench->consolePanel().input().history();
    m_preferences.geometry = saveGeometry();
    m_preferences.docks = m_workbench->saveLayout();
    if (!m_preferencesPath.isEmpty())
        m_preferences.write(m_preferencesPath);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) {
        event->setDropAction(Qt::CopyAction); // After a move, the sender would delete the file.
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    for (const QUrl& url : event->mimeData()->urls())
        if (url.isLocalFile())
            m_library.open(url.toLocalFile());
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

} // namespace loupe
