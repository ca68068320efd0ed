#include "ui/lesson/lesson_panel.h"

#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/common/wording.h"
#include "ui/console/highlighter.h"
#include "ui/lesson/choice_button.h"
#include "ui/lesson/prose.h"

#include <QAction>
#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QShortcut>
#include <QTimer>
#include <QToolButton>

namespace loupe {
namespace {

/// The bundled lesson that follows, or null.
std::shared_ptr<const Lesson> lessonAfter(const std::shared_ptr<const Lesson>& lesson) {
    const auto& all = bundledLessons();
    const auto found = std::ranges::find(all, lesson);
    return found != all.end() && found + 1 != all.end() ? found[1] : nullptr;
}

} // namespace

LessonPanel::LessonPanel(ConsoleState& console)
    : m_console(&console), m_scroll(new QScrollArea), m_course(faintLabel()), m_title(plainLabel()),
      m_prose(new ProseLabel), m_codeBox(new QWidget), m_editor(new QPlainTextEdit),
      m_highlighter(new Highlighter(m_editor->document())), m_question(new ProseLabel), m_choices(new QVBoxLayout),
      m_output(new ProseLabel), m_explanation(new ProseLabel), m_position(faintLabel()), m_nextButton(new QPushButton),
      m_run(new QAction(this)), m_restore(new QAction(tr("Restore the code"), this)),
      m_previous(new QAction(tr("&Previous Step"), this)), m_next(new QAction(tr("&Next Step"), this)) {
    setObjectName("lesson");
    m_course->setWordWrap(true);
    auto* quit = new QAction(icon("close", &Theme::faint), tr("Leave the lesson, and keep its variables"), this);
    quit->setObjectName("leaveLesson");
    auto* top = new QHBoxLayout;
    top->setContentsMargins(14, 5, 6, 0);
    top->addWidget(m_course, 1);
    top->addWidget(flatButton(quit));
    m_scroll->setWidgetResizable(true);
    m_scroll->setFocusPolicy(Qt::NoFocus);
    m_scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_scroll->setWidget(makePage());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(m_scroll, 1);
    layout->addLayout(makeNavigation());
    setFocusProxy(m_nextButton);

    connect(quit, &QAction::triggered, this, &LessonPanel::leave);
    connect(m_run, &QAction::triggered, this, [this] { run(true); });
    connect(m_restore, &QAction::triggered, this, [this] { turnTo(m_page); });
    connect(m_previous, &QAction::triggered, this, [this] { turnTo(m_page - 1); });
    connect(m_next, &QAction::triggered, this, &LessonPanel::advance);
    connect(m_editor, &QPlainTextEdit::blockCountChanged, this, &LessonPanel::fitEditor);
    connect(m_editor->horizontalScrollBar(), &QScrollBar::rangeChanged, this, &LessonPanel::fitEditor);
    connect(m_editor, &QPlainTextEdit::modificationChanged, m_restore, &QAction::setEnabled);
    connect(&theme(), &Theme::changed, this, &LessonPanel::present);
    present();
}

QWidget* LessonPanel::makePage() {
    m_title->setObjectName("lessonTitle");
    m_title->setWordWrap(true);
    makeHeading(m_title, 1.3);
    m_output->setObjectName("lessonOutput");
    m_explanation->setObjectName("lessonExplanation");
    m_editor->setObjectName("lessonCode");
    m_editor->setFont(codeFont());
    m_editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_editor->setTabChangesFocus(true);
    describe(m_editor, tr("The step's code"), tr("Change it as you like, and run it again with F6"));
    m_run->setObjectName("runStep");
    m_run->setShortcut(Qt::Key_F6);
    m_run->setToolTip(tr("Run this code on the variables as they were before this step (F6)"));
    m_restore->setObjectName("restoreCode");
    addAction(m_run);
    new QShortcut(Qt::CTRL | Qt::Key_Return, m_editor, m_run, &QAction::trigger, Qt::WidgetShortcut);

    auto* links = new QHBoxLayout;
    links->addWidget(linkButton(m_run));
    links->addStretch();
    links->addWidget(linkButton(m_restore));
    auto* code = new QVBoxLayout(m_codeBox);
    code->setContentsMargins(0, 0, 0, 0);
    code->setSpacing(3);
    code->addWidget(m_editor);
    code->addLayout(links);
    m_choices->setSpacing(4);

    auto* contents = new QWidget;
    auto* layout = new QVBoxLayout(contents);
    layout->setContentsMargins(14, 0, 14, 8);
    layout->setSpacing(8);
    for (QWidget* part : std::initializer_list<QWidget*>{m_title, m_prose, m_codeBox, m_question})
        layout->addWidget(part);
    layout->addLayout(m_choices);
    layout->addWidget(m_output);
    layout->addWidget(m_explanation);
    layout->addStretch(1);
    return contents;
}

QLayout* LessonPanel::makeNavigation() {
    m_previous->setObjectName("previousStep");
    m_previous->setShortcut(Qt::ALT | Qt::Key_Left);
    m_next->setObjectName("nextStep");
    m_next->setShortcut(Qt::ALT | Qt::Key_Right);
    // What a presenter's remote control sends. Other panels keep these keys for scrolling.
    new QShortcut(Qt::Key_PageUp, this, m_previous, &QAction::trigger, Qt::WidgetWithChildrenShortcut);
    new QShortcut(Qt::Key_PageDown, this, m_next, &QAction::trigger, Qt::WidgetWithChildrenShortcut);
    m_position->setObjectName("lessonPosition");
    auto* back = new QPushButton(tr("Back"));
    for (const auto& [button, action] : {std::pair(back, m_previous), std::pair(m_nextButton, m_next)}) {
        button->setObjectName(action->objectName());
        button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
        button->setAutoDefault(true);
        setStyled(button, "large");
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    }
    auto* row = new QHBoxLayout;
    row->setContentsMargins(14, 6, 14, 8);
    row->addWidget(back);
    row->addWidget(m_position, 1, Qt::AlignCenter);
    row->addWidget(m_nextButton);
    return row;
}

void LessonPanel::open(std::shared_ptr<const Lesson> lesson, std::size_t page) {
    m_lesson = std::move(lesson);
    emit lessonChanged();
    turnTo(std::min(page, m_lesson->pages.size() - 1));
}

void LessonPanel::leave() {
    ++m_runs;
    if (!std::exchange(m_lesson, nullptr))
        return;
    present();
    emit lessonChanged();
}

void LessonPanel::advance() {
    if (m_page + 1 < m_lesson->pages.size())
        turnTo(m_page + 1);
    else if (auto next = lessonAfter(m_lesson))
        open(std::move(next));
    else
        leave();
}

void LessonPanel::turnTo(std::size_t number) {
    m_page = number;
    m_answer.reset();
    m_outcome.reset();
    m_highlighter->setLanguage(page().language);
    m_editor->setPlainText(QString::fromStdString(page().code));
    m_restore->setEnabled(false);
    m_scroll->verticalScrollBar()->setValue(0);
    run(page().question.empty());
    present();
}

void LessonPanel::answer(std::size_t choice) {
    if (m_answer || m_outcome)
        return;
    m_answer = choice;
    m_nextButton->setFocus();
    run(true);
}

void LessonPanel::run(bool withCode) {
    const std::string code = withCode ? m_editor->toPlainText().toStdString() : "";
    const auto done = [this, withCode, number = ++m_runs](const ConsoleState::Outcome& outcome) {
        if (number != m_runs)
            return;
        if (withCode || !outcome.cause.isEmpty())
            m_outcome = outcome;
        present();
        Lesson::Show show = page().show;
        if (!withCode) // The answer is not given away.
            show = {show.panel};
        emit showRequested(show);
        if (!outcome.cause.isEmpty() && page().failure.empty())
            emit failed(QString("%1:%2: %3")
                            .arg(wording::plain(m_lesson->name), QString::number(page().codeLine + outcome.line - 1),
                                 outcome.cause));
        if (m_answer) // Once the explanation has been laid out.
            QTimer::singleShot(
                1, this, [this] { m_scroll->verticalScrollBar()->setValue(m_scroll->verticalScrollBar()->maximum()); });
    };
    m_console->interrupt();
    m_console->perform(command::ShowLesson{m_lesson, m_page, code}, this, done);
}

void LessonPanel::fitEditor() {
    const int lines = std::min(m_editor->blockCount(), 16);
    const QScrollBar& bar = *m_editor->horizontalScrollBar();
    m_editor->setFixedHeight(qCeil(lines * std::ceil(QFontMetricsF(m_editor->font()).lineSpacing()) +
                                   2 * m_editor->document()->documentMargin()) +
                             2 * m_editor->frameWidth() + 3 + (bar.maximum() > 0 ? bar.sizeHint().height() : 0));
}

/// What was printed, and what each statement that prints nothing did to memory.
QString LessonPanel::htmlOfOutcome() const {
    using Kind = TranscriptEntry::Kind;
    if (!m_outcome)
        return {};
    QString notes;
    QString printed;
    QString value; // As in a notebook, only that of the last statement.
    QString statement;
    for (const auto& [kind, passage] : m_outcome->transcript) {
        const QString text = QString::fromStdString(passage);
        if (kind == Kind::Python || kind == Kind::JavaScript) {
            statement = wording::plain(Step{passage}.headline());
            value.clear();
        } else if (kind == Kind::Memory && !statement.isEmpty()) {
            notes += QString("<div style='color:%1'>%2 ↳&nbsp;%3</div>")
                         .arg(theme().accent.name(),
                              htmlOfCode(statement.section(" = ", 0, 0).remove("const ").left(30), theme().text),
                              text.toHtmlEscaped());
        } else if (kind == Kind::Printed) {
            printed += text;
            statement.clear();
        } else if (kind == Kind::Value) {
            value = text;
        }
    }
    printed += value;
    if (printed.endsWith('\n'))
        printed.chop(1);
    const auto paragraph = [&](const QString& html) {
        return QString("<div style='margin-top:%1px'>%2</div>").arg(notes.isEmpty() ? 0 : 6).arg(html);
    };
    if (!printed.isEmpty())
        notes += paragraph(htmlOfCode(printed.left(4000), theme().text));
    if (!m_outcome->cause.isEmpty())
        notes += paragraph(QString("<span style='color:%1'>%2</span>")
                               .arg(theme().fault.name(), tr("Error: %1").arg(m_outcome->cause).toHtmlEscaped()));
    return notes;
}

void LessonPanel::presentChoices() {
    using enum ChoiceButton::Verdict;
    removeWidgets(*m_choices);
    for (std::size_t number = 0; const Lesson::Choice& choice : page().choices) {
        auto* button = new ChoiceButton(QString::fromStdString(choice.text), !m_outcome           ? Open
                                                                             : choice.right       ? Right
                                                                             : m_answer == number ? ChosenAndWrong
                                                                                                  : Wrong);
        connect(button, &ChoiceButton::clicked, this, [this, number] { answer(number); });
        m_choices->addWidget(button);
        ++number;
    }
}

void LessonPanel::present() {
    m_next->setEnabled(m_lesson != nullptr);
    m_previous->setEnabled(m_lesson && m_page > 0);
    m_run->setEnabled(m_lesson && !page().code.empty());
    if (!m_lesson)
        return;
    const bool isOpen = !page().question.empty() && !m_outcome;
    const bool isLast = m_page + 1 == m_lesson->pages.size();
    m_course->setText(wording::plain(m_lesson->title + (m_lesson->library.empty() ? "" : "  ·  " + m_lesson->library)));
    m_title->setText(wording::plain(page().title));
    m_prose->setProse(QString::fromStdString(page().prose));
    m_codeBox->setVisible(!page().code.empty());
    m_run->setText(isOpen ? tr("Run it, and see") : tr("Run it again"));
    m_question->setProse(page().question.empty() ? QString()
                                                 : tr("**Predict.** %1").arg(QString::fromStdString(page().question)));
    presentChoices();
    m_output->setRichText(htmlOfOutcome());
    const QString mark = !m_answer || !m_outcome           ? QString()
                         : page().choices[*m_answer].right ? tr("**Right.** ")
                                                           : tr("**Not quite.** ");
    m_explanation->setProse(isOpen ? QString() : mark + QString::fromStdString(page().explanation));
    m_position->setText(tr("Step %1 of %2").arg(m_page + 1).arg(m_lesson->pages.size()));
    m_nextButton->setText(!isLast ? tr("Next") : lessonAfter(m_lesson) ? tr("Next lesson") : tr("Finish"));
    setStyled(m_nextButton, "primary", !isOpen);
    fitEditor();
}

} // namespace loupe
