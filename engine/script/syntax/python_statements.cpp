#include "engine/script/syntax/python_parser.h"

namespace loupe::script {

std::vector<Statement> PythonParser::program() {
    std::vector<Statement> all;
    while (!at(Token::Kind::End)) {
        const int firstLine = here().line;
        Nodes line;
        statements(line);
        for (Node& each : line)
            all.push_back({std::move(each), firstLine, previous().lastLine});
    }
    return all;
}

void PythonParser::statements(Nodes& into) {
    if (auto compound = compoundStatement())
        return into.push_back(std::move(*compound));
    do
        into.push_back(simpleStatement());
    while (take(";") && !at(Token::Kind::Newline));
    if (!take(Token::Kind::Newline))
        failExpected(translated("the end of the line"));
}

Node PythonParser::block() {
    const Nested nested(*this);
    const Position position = here();
    expect(":");
    Nodes body;
    if (!take(Token::Kind::Newline))
        statements(body);
    else if (!take(Token::Kind::Indent))
        failExpected(translated("an indented block"));
    else
        while (!take(Token::Kind::Dedent))
            statements(body);
    return nodeOf(Kind::Block, position, std::move(body));
}

Node PythonParser::loopBody() {
    ++m_scope.loops;
    Node body = block();
    --m_scope.loops;
    return body;
}

std::optional<Node> PythonParser::compoundStatement() {
    const Position position = here();
    for (const std::string_view keyword : {"class", "try", "raise", "yield", "async"})
        if (at(keyword))
            failSyntax(position, phrase("'{}' is not part of the console's language", keyword));
    if (at("@"))
        failSyntax(position, translated("decorators are not part of the console's language"));
    if (take("if"))
        return ifStatement(position);
    if (take("def"))
        return definition(position);
    if (take("with"))
        return withStatement(position);
    Nodes parts;
    const Kind kind = at("for") ? Kind::For : Kind::While;
    if (take("for")) {
        parts.push_back(bound(tupleOf(&PythonParser::targetItem)));
        expect("in");
        parts.push_back(tupleOf(&PythonParser::starredOrExpression));
        parts.push_back(loopBody());
    } else if (take("while")) {
        parts.push_back(expression());
        parts.push_back(loopBody());
        parts.push_back(node(Kind::Block, position));
    } else {
        return std::nullopt;
    }
    if (take("else"))
        parts.push_back(block());
    return nodeOf(kind, position, std::move(parts));
}

Node PythonParser::ifStatement(Position position) {
    Nodes parts;
    do {
        parts.push_back(expression());
        parts.push_back(block());
    } while (take("elif"));
    if (take("else"))
        parts.push_back(block());
    return nodeOf(Kind::If, position, std::move(parts));
}

Node PythonParser::withStatement(Position position) {
    Node context = expression();
    if (!context.is(Kind::Call) || context[0].text != "no_grad")
        failSyntax(position, translated("'with' is part of the console's language only as 'with torch.no_grad():'"));
    Node body = block();
    return node(Kind::NoGrad, position, std::move(context), std::move(body));
}

Node PythonParser::definition(Position position) {
    const std::string variable = expectName();
    expect("(");
    return assigned(withText(variable, function(position, ")",
                                                [&] {
                                                    if (take("->"))
                                                        expression();
                                                    return block();
                                                })),
                    variable);
}

Node PythonParser::simpleStatement() {
    const Position position = here();
    if (take("pass"))
        return node(Kind::Block, position);
    if (take("import"))
        return importStatement(position);
    if (take("from"))
        return fromStatement(position);
    if (take("del"))
        return node(Kind::Delete, position, bound(tupleOf(&PythonParser::targetItem)));
    if (take("break") || take("continue")) {
        if (m_scope.loops == 0)
            failSyntax(position, phrase("'{}' is outside any loop", previous().text));
        return node(previous().text == "break" ? Kind::Break : Kind::Continue, position);
    }
    if (take("return")) {
        if (!m_scope.isFunction)
            failSyntax(position, translated("'return' is outside any function"));
        return node(Kind::Return, position,
                    atExpression() ? tupleOf(&PythonParser::starredOrExpression) : constant({}, position));
    }
    if (take("assert")) {
        Node condition = expression();
        return node(Kind::Assert, position, std::move(condition), take(",") ? expression() : constant({}, position));
    }
    if (take("global") || take("nonlocal")) {
        auto& names = previous().text == "global" ? m_scope.globals : m_scope.nonlocals;
        do
            names.push_back(expectName());
        while (take(","));
        return node(Kind::Block, position);
    }
    return assignment();
}

Node PythonParser::assignment() {
    const Position position = here();
    Node last = tupleOf(&PythonParser::starredOrExpression);
    const Position operatorPosition = here();
    if (const auto op = takeUpdateOperator()) {
        if (!last.is(Kind::Name) && !last.is(Kind::Attribute) && !last.is(Kind::Index))
            failSyntax(position, translated("this cannot be assigned to"));
        return withOperator(*op, node(Kind::Update, operatorPosition, bound(std::move(last)),
                                      tupleOf(&PythonParser::starredOrExpression)));
    }
    if (last.is(Kind::Name) && take(":")) {
        expression(); // An annotation, which has no effect.
        if (!at("="))
            return node(Kind::Block, position);
    }
    Nodes parts;
    while (take("="))
        parts.push_back(bound(std::exchange(last, tupleOf(&PythonParser::starredOrExpression))));
    if (parts.empty())
        return last;
    parts.insert(parts.begin(), std::move(last));
    return nodeOf(Kind::Assign, position, std::move(parts));
}

std::string PythonParser::dottedName() {
    std::string text = expectName();
    while (take("."))
        text += "." + expectName();
    return text;
}

Node PythonParser::importStatement(Position position) {
    Nodes steps;
    do {
        const std::string module = dottedName();
        const std::string root = module.substr(0, module.find('.'));
        Node imported = withText(module, node(Kind::Import, position));
        if (take("as")) {
            steps.push_back(assigned(std::move(imported), expectName()));
        } else {
            steps.push_back(std::move(imported));
            steps.push_back(assigned(withText(root, node(Kind::Import, position)), root));
        }
    } while (take(","));
    return nodeOf(Kind::Block, position, std::move(steps));
}

Node PythonParser::fromStatement(Position position) {
    const Node module = withText(dottedName(), node(Kind::Import, position));
    expect("import");
    const auto one = [&] {
        const Position where = here();
        const std::string member = expectName();
        return assigned(attribute(module, member, where), take("as") ? expectName() : member);
    };
    if (take("("))
        return nodeOf(Kind::Block, position, commaSeparated(")", one));
    Nodes steps;
    do
        steps.push_back(one());
    while (take(","));
    return nodeOf(Kind::Block, position, std::move(steps));
}

Node PythonParser::bound(Node target) {
    requireTarget(target);
    if (m_scope.isFunction)
        addBoundNames(target, m_scope.assigned);
    return target;
}

Node PythonParser::assigned(Node value, const std::string& variable) {
    const Position position = value.position;
    return node(Kind::Assign, position, std::move(value), bound(name(variable, position)));
}

std::vector<Statement> parsePython(std::string_view source) {
    return PythonParser(source).program();
}

} // namespace loupe::script
