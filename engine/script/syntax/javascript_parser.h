#pragma once

#include "engine/script/syntax/parser.h"

namespace loupe::script {

class JavaScriptParser final : public Parser {
public:
    explicit JavaScriptParser(std::string_view source) : Parser(source, Language::JavaScript) {}

    std::vector<Statement> program() override;

private:
    struct Scope {
        std::vector<std::string> variables;
        std::vector<std::string> constants;
        bool isFunction = false;
        bool isLoop = false;
    };

    // javascript_statements.cpp
    Node statement();
    Node simpleStatement();
    Node block();
    Node ifStatement(Position position);
    Node forStatement(Position position);
    Node declaration();
    Node declared(std::string_view keyword);
    Node importStatement(Position position);
    Node condition();
    bool atDeclaration() const { return at("const") || at("let") || at("var"); }
    bool atStatementEnd() const;

    /// Parses within a scope, whose variables become the node's own.
    Node scoped(Scope scope, const std::function<Node()>& rule);

    // javascript_expressions.cpp
    Node embedded(const std::string& source) const override;
    Node expression();
    Node spreadOrExpression();
    Node assignable(Node target) const;
    Node logical(std::size_t level);
    Node binary(std::size_t level);
    Node unary();
    Node postfix();
    Node atom();
    Node property();
    Node function(bool async, bool arrow);

    std::vector<Scope> m_scopes = {Scope{}};
};

} // namespace loupe::script
