#pragma once

#include "engine/catalog/catalog.h"
#include "engine/collection/key.h"
#include "engine/graph/graph.h"
#include "engine/lessons/lesson.h"

#include <memory>
#include <variant>

namespace loupe {

/// What the interface can have the console do. They go in order, on the engine thread.
namespace command {

struct Run {
    std::string source;
    script::Language language;
    bool keepsUndoneSteps = false; ///< For what is no new line of work, such as opening a table.
    bool isTyped = false;          ///< Then, among many variables, it leaves them and the graph to a CatchUp.
};

/// Publishes what typed statements have left.
struct CatchUp {};

/// In the language that its extension names.
struct RunFile {
    std::string path;
    bool stepwise = false; ///< Its statements only wait in the history, to be stepped through.
};

/// Python, with an expression for a tensor between two texts.
struct RunOn {
    CollectionKey collection = {CollectionKind::Variables};
    std::string tensor;
    std::string before;
    std::string after;
    std::string variable = {}; ///< If given, the result is assigned to it, or to one like it that is not in use.
    bool keepsUndoneSteps = false;
};

/// The interface opens and closes files without waiting for the console, which then runs the statement for it.
struct NoteOpened {
    CollectionId id;
    Catalog::Entry entry = {}; ///< ConsoleQueue fills it in.
};

struct NoteClosed {
    CollectionKey key;
};

/// Undo and redo.
struct Travel {
    std::int64_t steps;
    bool fromStart = false;
};

/// To an empty workspace.
struct Restart {};

/// Replays a workspace file in place of the present workspace, which stays if the file cannot be read.
struct Load {
    std::string path;
};

/// See History::relocate, or doWithout if `to` is empty. The replay that the file stopped then goes on.
struct Relocate {
    std::string from;
    std::string to;
};

/// Lets the workspace or the lesson reach an address. The replay that it stopped then goes on.
struct Connect {
    std::string address;
};

/// Replays the history, and lets it write these files.
struct ReplayWriting {
    std::vector<std::string> paths;
};

/// Has the history hold just the code of the pages before `page`, and then runs `code`.
struct ShowLesson {
    std::shared_ptr<const Lesson> lesson;
    std::size_t page;
    std::string code;
    bool isAttempt = false; ///< At the page's exercise. Then it is checked.
};

/// Shows the tensor of an edge of the console's graph, as a collection of its own, until the next statement.
struct OpenValue {
    graph::Moment moment;
    std::string name;
};

/// See firstFaultyCall.
struct FindFault {};

/// See compareBackends.
struct CompareBackends {};

} // namespace command

using Command = std::variant<command::Run, command::CatchUp, command::RunFile, command::RunOn, command::NoteOpened,
                             command::NoteClosed, command::Travel, command::Restart, command::Load, command::Relocate,
                             command::Connect, command::ReplayWriting, command::ShowLesson, command::OpenValue,
                             command::FindFault, command::CompareBackends>;

} // namespace loupe
