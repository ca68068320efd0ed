#include "engine/script/syntax/javascript_parser.h"

#include <ranges>

namespace loupe::script {
namespace {

/// A function that is declared can be called from the lines above it.
bool isHoisted(const Node& statement) {
    return statement.is(Node::Kind::Assign) && statement.text == "function";
}

} // namespace

std::vector<Statement> JavaScriptParser::program() {
    std::vector<Statement> all;
    while (!at(Token::Kind::End)) {
        const int firstLine = here().line;
        Node next = statement();
        all.push_back({std::move(next), firstLine, previous().lastLine});
    }
    std::ranges::stable_partition(all, isHoisted, &Statement::node);
    return all;
}

Node JavaScriptParser::scoped(Scope scope, const std::function<Node()>& rule) {
    m_scopes.push_back(std::move(scope));
    Node made = rule();
    made.locals = std::move(m_scopes.back().variables);
    m_scopes.pop_back();
    return made;
}

bool JavaScriptParser::atStatementEnd() const {
    return at(";") || at("}") || at(Token::Kind::End) || here().line > previous().lastLine;
}

Node JavaScriptParser::statement() {
    const Nested nested(*this);
    const Position position = here();
    for (const std::string_view keyword : {"class", "try", "throw", "switch", "do", "export"})
        if (at(keyword))
            failSyntax(position, phrase("'{}' is not part of the console's language", keyword));
    if (take(";"))
        return node(Kind::Block, position);
    if (at("{"))
        return block();
    if (take("if"))
        return ifStatement(position);
    if (take("for"))
        return scoped({}, [&] { return forStatement(position); });
    if (take("while")) {
        Node test = condition();
        Node body = scoped({.isLoop = true}, [&] { return node(Kind::Block, position, statement()); });
        return node(Kind::While, position, std::move(test), std::move(body), node(Kind::Block, position));
    }
    if (const bool async = at("function", 1) && take("async"); take("function")) {
        Node variable = name(expectName(), position);
        addBoundNames(variable, m_scopes.back().variables);
        Node made = withText(variable.text, function(async, false));
        return withText("function", node(Kind::Assign, position, std::move(made), std::move(variable)));
    }
    Node simple = simpleStatement();
    if (!atStatementEnd())
        failExpected(translated("';' or the end of the line"));
    take(";");
    return simple;
}

Node JavaScriptParser::simpleStatement() {
    const Position position = here();
    if (atDeclaration())
        return declaration();
    if (take("import"))
        return importStatement(position);
    if (take("break") || take("continue")) {
        const auto outwards = m_scopes | std::views::reverse;
        const auto nearest =
            std::ranges::find_if(outwards, [](const Scope& scope) { return scope.isLoop || scope.isFunction; });
        if (nearest == outwards.end() || !nearest->isLoop)
            failSyntax(position, phrase("'{}' is outside any loop", previous().text));
        return node(previous().text == "break" ? Kind::Break : Kind::Continue, position);
    }
    if (!take("return"))
        return expression();
    if (std::ranges::none_of(m_scopes, &Scope::isFunction))
        failSyntax(position, translated("'return' is outside any function"));
    return node(Kind::Return, position, atStatementEnd() ? constant({}, position) : expression());
}

Node JavaScriptParser::block() {
    const Position position = here();
    expect("{");
    return scoped({}, [&] {
        Nodes body;
        while (!take("}"))
            body.push_back(statement());
        std::ranges::stable_partition(body, isHoisted);
        return nodeOf(Kind::Block, position, std::move(body));
    });
}

Node JavaScriptParser::condition() {
    expect("(");
    Node test = expression();
    expect(")");
    return test;
}

Node JavaScriptParser::ifStatement(Position position) {
    Nodes parts;
    do {
        parts.push_back(condition());
        parts.push_back(statement());
    } while (at("if", 1) && take("else") && take("if"));
    if (take("else"))
        parts.push_back(statement());
    return nodeOf(Kind::If, position, std::move(parts));
}

Node JavaScriptParser::forStatement(Position position) {
    const auto body = [&] {
        expect(")");
        return scoped({.isLoop = true}, [&] { return node(Kind::Block, position, statement()); });
    };
    expect("(");
    const bool overItems = atDeclaration() && (at("of", 2) || at("in", 2) || at("[", 1) || at("{", 1));
    if (overItems) {
        Node target = declared(advance().text);
        const bool overKeys = take("in");
        if (!overKeys)
            expect("of");
        Node items = expression();
        if (overKeys)
            items = node(Kind::Call, position, attribute(name("Object", position), "keys", position), std::move(items));
        Node loop = node(Kind::For, position, std::move(target), std::move(items), body());
        loop.locals = m_scopes.back().variables;
        return node(Kind::Block, position, std::move(loop));
    }
    const auto expressions = [&](std::string_view end) {
        Nodes steps;
        while (!at(end) && (steps.empty() || take(",")))
            steps.push_back(expression());
        return nodeOf(Kind::Block, position, std::move(steps));
    };
    Node start = atDeclaration() ? declaration() : expressions(";");
    expect(";");
    Node test = at(";") ? constant(true, position) : expression();
    expect(";");
    Node step = expressions(")");
    Node loop = node(Kind::While, position, std::move(test), body(), std::move(step));
    loop.locals = m_scopes.back().variables;
    return node(Kind::Block, position, std::move(start), std::move(loop));
}

Node JavaScriptParser::declared(std::string_view keyword) {
    Node target = atom();
    requireTarget(target);
    auto scope = m_scopes.end() - 1;
    while (keyword == "var" && scope != m_scopes.begin() && !scope->isFunction)
        --scope;
    addBoundNames(target, scope->variables);
    if (keyword == "const")
        addBoundNames(target, scope->constants);
    return target;
}

Node JavaScriptParser::declaration() {
    const Position position = here();
    const std::string_view keyword = advance().text;
    Nodes steps;
    do {
        Node target = declared(keyword);
        steps.push_back(
            node(Kind::Assign, position, take("=") ? expression() : constant({}, position), std::move(target)));
    } while (take(","));
    return nodeOf(Kind::Block, position, std::move(steps));
}

Node JavaScriptParser::importStatement(Position position) {
    if (take("*"))
        expect("as");
    Node target = declared("const");
    expect("from");
    if (!stringOf(peek().value))
        failExpected(translated("the name of a module"));
    return node(Kind::Assign, position, withText(*stringOf(advance().value), node(Kind::Import, position)),
                std::move(target));
}

std::vector<Statement> parseJavaScript(std::string_view source) {
    return JavaScriptParser(source).program();
}

} // namespace loupe::script
