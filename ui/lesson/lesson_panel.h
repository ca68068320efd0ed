#pragma once

#include "ui/state/console_state.h"

#include <QFontInfo>
#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QPushButton;
class QScrollArea;
class QVBoxLayout;

namespace loupe {

class Highlighter;
class ProseLabel;

/// One step of a lesson at a time: its prose, its code to edit and run, its question, and what came of the code.
class LessonPanel : public QWidget {
    Q_OBJECT

public:
    explicit LessonPanel(ConsoleState& console);

    /// Null while there is none.
    const std::shared_ptr<const Lesson>& lesson() const { return m_lesson; }
    void open(std::shared_ptr<const Lesson> lesson, std::size_t page = 0);
    void leave();

    QList<QAction*> pageActions() const { return {m_next, m_previous}; }

    QSize minimumSizeHint() const override { return {qRound(QFontInfo(font()).pixelSize() * 34.0), 200}; }
    QSize sizeHint() const override { return minimumSizeHint(); }

signals:
    void lessonChanged();
    void showRequested(const loupe::Lesson::Show& show);

    /// The code of a step has failed where it was not meant to.
    void failed(const QString& message);

private:
    const Lesson::Page& page() const { return m_lesson->pages[m_page]; }
    QWidget* makePage();
    QLayout* makeNavigation();
    void turnTo(std::size_t number);
    void advance();
    void run(bool withCode);
    void answer(std::size_t choice);
    void present();
    void presentChoices();
    void fitEditor();
    QString htmlOfOutcome() const;

    ConsoleState* m_console;
    std::shared_ptr<const Lesson> m_lesson;
    std::size_t m_page = 0;
    int m_runs = 0; ///< Tells the outcome of the latest run from those before.
    std::optional<std::size_t> m_answer;
    std::optional<ConsoleState::Outcome> m_outcome; ///< Empty until the page's code has run.

    QScrollArea* m_scroll;
    QLabel* m_course;
    QLabel* m_title;
    ProseLabel* m_prose;
    QWidget* m_codeBox;
    QPlainTextEdit* m_editor;
    Highlighter* m_highlighter;
    ProseLabel* m_question;
    QVBoxLayout* m_choices;
    ProseLabel* m_output;
    ProseLabel* m_explanation;
    QLabel* m_position;
    QPushButton* m_nextButton;
    QAction* m_run;
    QAction* m_restore;
    QAction* m_previous;
    QAction* m_next;
};

} // namespace loupe
