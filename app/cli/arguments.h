#pragma once

#include <CLI/CLI.hpp>

namespace loupe::cli {

/// As App::parse, but takes "[a,b]" for a name or a glob, where CLI11 would take it for a list.
/// `arguments` do not include the program's name.
inline void parseVerbatim(CLI::App& app, std::vector<std::string> arguments) {
    constexpr char shield = '\0'; // No real argument can hold one.
    for (std::string& argument : arguments)
        if (argument.starts_with('[') && argument.ends_with(']'))
            argument += shield;

    std::vector<CLI::App*> commands = app.get_subcommands({});
    commands.push_back(&app);
    for (CLI::App* command : commands)
        command->allow_windows_style_options(false); // There too, a path may start with a slash.
    for (CLI::App* command : commands)
        for (CLI::Option* option : command->get_options())
            option->transform([](const std::string& value) { return value.substr(0, value.find(shield)); });
    std::ranges::reverse(arguments);
    app.parse(arguments);
}

} // namespace loupe::cli
