#include "engine/lessons/examine.h"

#include "engine/collection/collection.h"
#include "engine/platform/text.h"
#include "engine/script/binding/open_files.h"

namespace loupe {
namespace {

/// Without the spaces that end a line, which an editor may have dropped, or the line feeds that end the text.
std::string tidied(std::string_view text) {
    std::string kept;
    for (const char character : text) {
        if (character == '\n')
            kept.erase(kept.find_last_not_of(' ') + 1);
        kept += character;
    }
    return kept.substr(0, kept.find_last_not_of(" \n") + 1);
}

class Examiner {
public:
    Examiner(const Lesson& lesson, Player& player) : m_lesson(&lesson), m_player(&player) {}

    void examine(const Lesson::Page& page, const Print& print) {
        run(page.preparation(), script::Language::Python, print);
        std::string printed;
        std::optional<script::ScriptError> failure;
        try {
            run(page.code, page.language, [&](std::string_view text) {
                printed += text;
                print(text);
            });
        } catch (const script::ScriptError& error) {
            failure = error;
        }
        if (failure &&
            (page.failure.empty() || std::string_view(failure->what()).find(page.failure) == std::string_view::npos))
            failAt(page.codeLine + failure->position().line - 1, failure->what());
        if (!failure && !page.failure.empty())
            failAt(page.line, phrase("the code should fail with {}, but it runs", quote(page.failure)));
        printed = tidied(printed);
        if (page.output && tidied(*page.output) != printed)
            failAt(page.line,
                   phrase("the code prints {}, and not the output that is given", jsonString(elided(printed, 400))));
        for (const auto& [expression, line] : page.claims)
            if (!holds(expression, line))
                failAt(line, translated("this check does not hold"));
        for (const Lesson::Choice& choice : page.choices)
            examine(choice, printed.substr(printed.rfind('\n') + 1));
        requireShown(page.show.subject, page.show.cell, page.line);
        requireShown(page.show.other, std::nullopt, page.line);
    }

private:
    void examine(const Lesson::Choice& choice, const std::string& lastLine) {
        if (choice.condition.empty() && !choice.printed())
            return;
        const bool isTrue =
            choice.condition.empty() ? choice.printed() == lastLine : holds(choice.condition, choice.line);
        if (isTrue != choice.right)
            failAt(choice.line, isTrue ? translated("this choice is right, but is not marked so")
                                       : translated("this choice is marked right, but is not"));
    }

    void run(std::string_view code, script::Language language, const Print& print) {
        Step step{std::string(code), language};
        m_player->play(step, Player::passageOf(step), StepFiles::Mode::Lesson, Job(), {print});
    }

    bool holds(const std::string& expression, int line) {
        std::string printed;
        try {
            run("print(bool(" + expression + "\n))", script::Language::Python,
                [&](std::string_view text) { printed = text; });
        } catch (const Error& error) {
            failAt(line, error.what());
        }
        return printed == "True\n";
    }

    void requireShown(const std::string& name, const std::optional<Index>& cell, int line) {
        const auto fits = [&](const Shape& shape) { return !cell || std::ranges::equal(*cell, shape, std::less()); };
        bool found = name.empty();
        for (const auto& variable : m_player->interpreter().variablesToShow())
            found = found || (variable.name == name && fits(variable.tensor.shape()));
        for (const auto& file : m_player->interpreter().openFiles().files()) {
            found = found || file->name() == name;
            for (const TensorEntry* entry : file->under(name))
                found = found || (entry->name == name && entry->shape && fits(*entry->shape));
        }
        if (!found)
            failAt(line, cell ? phrase("there is no {} with such an element to show", quote(name))
                              : phrase("there is no {} to show", quote(name)));
    }

    [[noreturn]] void failAt(int line, const std::string& cause) const {
        fail("{}:{}: {}", printable(m_lesson->name), line, printable(cause));
    }

    const Lesson* m_lesson;
    Player* m_player;
};

} // namespace

void replayLesson(const Lesson& lesson, Player& player, const Print& print) {
    player.files().restart(lesson.folder);
    Examiner examiner(lesson, player);
    for (const Lesson::Page& page : lesson.pages)
        examiner.examine(page, print);
}

} // namespace loupe
