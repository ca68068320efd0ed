#pragma once

#include "ui/common/plot_exporter.h"
#include "ui/state/console_state.h"
#include "ui/state/go_to_actions.h"
#include "ui/state/preferences.h"

#include <QMainWindow>

class QStackedWidget;

namespace loupe {

class NoticeBanner;
class StartPage;
class Workbench;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// Changes to the preferences are written to `preferencesPath`, unless that is empty.
    explicit MainWindow(Preferences preferences, QString preferencesPath = {});
    ~MainWindow() override;

    static QString samplePath();

    Library& library() { return m_library; }
    Focus& focus() { return m_focus; }
    ConsoleState& console() { return m_console; }
    Workbench& workbench() const { return *m_workbench; }
    PlotExporter& exporter() { return m_exporter; }

    void report(const QString& message);
    void runScript(const QString& path);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void addFileMenu();
    void addViewMenu();
    void addGoMenu();
    void addRunMenu();
    void addHelpMenu();
    void addStatusBar();
    QAction* addCommand(QMenu* menu, const char* name, const QString& text, const QKeySequence& keys,
                        std::function<void()> run);

    void chooseFiles(bool folder);
    void chooseScript();
    void chooseWhereToSave(bool all);
    void openConsole();
    void welcome(Document* document);
    void followDocument();
    void showRecentFiles();
    void remember();

    Preferences m_preferences;
    QString m_preferencesPath;
    Library m_library;
    Focus m_focus{m_library};
    ConsoleState m_console{m_library};
    GoToActions m_goTo{m_focus};
    PlotExporter m_exporter{m_library.session()};
    Ticket m_remembering;

    NoticeBanner* m_banner;
    QStackedWidget* m_pages;
    Workbench* m_workbench;
    StartPage* m_start = nullptr;
    QMenu* m_recentMenu = nullptr;
    QList<QAction*> m_needDocument;
    QList<QAction*> m_needFile;
    QList<QAction*> m_needTensor;
};

} // namespace loupe
