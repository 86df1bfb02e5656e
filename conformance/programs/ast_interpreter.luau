-- A tokenizer, a precedence-climbing parser and a tree-walking evaluator for a small language.

local RUNS = 290

local SOURCE = [[
fn gcd(a, b) { if b < 1 { a } else { gcd(b, a % b) } }
fn fib(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }
fn collatz(n) {
    let steps = 0
    while 1 < n {
        if n % 2 < 1 { n = n / 2 } else { n = 3 * n + 1 }
        steps = steps + 1
    }
    steps
}
let total = 0
let i = 1
while i < 8 {
    total = total + gcd(i * 84, 360) * (collatz(i) + 1)
    i = i + 1
}
total + fib(8)
]]

type Token = { kind: string, text: string }
type Node = { kind: string, [string]: any }
type Scope = { variables: { [string]: any }, parent: Scope? }

local KEYWORDS = { fn = true, let = true, ["if"] = true, ["else"] = true, ["while"] = true }
local PRECEDENCE = { ["<"] = 1, ["+"] = 2, ["-"] = 2, ["*"] = 3, ["/"] = 3, ["%"] = 3 }

local function isDigit(char: string): boolean
    return char >= "0" and char <= "9"
end

local function isLetter(char: string): boolean
    return char >= "a" and char <= "z"
end

local function tokenize(source: string): { Token }
    local tokens, position = {}, 1
    while position <= #source do
        local start, char = position, source:sub(position, position)
        position += 1
        if isDigit(char) or isLetter(char) then
            local continues = if isDigit(char) then isDigit else isLetter
            while continues(source:sub(position, position)) do
                position += 1
            end
            local text = source:sub(start, position - 1)
            local kind = if isDigit(char) then "number" elseif KEYWORDS[text] then text else "name"
            table.insert(tokens, { kind = kind, text = text })
        elseif char ~= " " and char ~= "\n" then
            table.insert(tokens, { kind = char, text = char })
        end
    end
    table.insert(tokens, { kind = "end of input", text = "" })
    return tokens
end

local Parser = {}
Parser.__index = Parser

function Parser:accept(kind: string): Token?
    local token = self.tokens[self.position]
    if token.kind ~= kind then
        return nil
    end
    self.position += 1
    return token
end

function Parser:expect(kind: string): string
    return (self:accept(kind) or error(`expected {kind} at token {self.position}`)).text
end

function Parser:list(closer: string): { Node }
    local nodes = {}
    while not self:accept(closer) do
        table.insert(nodes, self:expression(0))
        self:accept(",")
    end
    return nodes
end

function Parser:block(): Node
    self:expect("{")
    return { kind = "block", body = self:list("}") }
end

function Parser:primary(): Node
    local number = self:accept("number")
    if number then
        return { kind = "number", value = tonumber(number.text) }
    elseif self:accept("(") then
        return { kind = "block", body = self:list(")") }
    elseif self:accept("let") then
        local name = self:expect("name")
        self:expect("=")
        return { kind = "let", name = name, value = self:expression(0) }
    elseif self:accept("fn") then
        local name = self:expect("name")
        self:expect("(")
        return { kind = "fn", name = name, parameters = self:list(")"), body = self:block() }
    elseif self:accept("if") then
        return { kind = "if", condition = self:expression(0), yes = self:block(), no = self:accept("else") and self:block() }
    elseif self:accept("while") then
        return { kind = "while", condition = self:expression(0), body = self:block() }
    end

    local name = self:expect("name")
    if self:accept("(") then
        return { kind = "call", name = name, arguments = self:list(")") }
    elseif self:accept("=") then
        return { kind = "assign", name = name, value = self:expression(0) }
    end
    return { kind = "variable", name = name }
end

function Parser:expression(minimum: number): Node
    local left = self:primary()
    while true do
        local operator = self.tokens[self.position].kind
        local precedence = PRECEDENCE[operator]
        if not precedence or precedence <= minimum then
            return left
        end
        self.position += 1
        left = { kind = "binary", operator = operator, left = left, right = self:expression(precedence) }
    end
end

local function holderOf(scope: Scope?, name: string): { [string]: any }
    while scope do
        if scope.variables[name] ~= nil then
            return scope.variables
        end
        scope = scope.parent
    end
    error(`unknown name {name}`)
end

local visitors: { [string]: (Node, Scope) -> any } = {}

local function evaluate(node: Node, scope: Scope): any
    return visitors[node.kind](node, scope)
end

function visitors.number(node)
    return node.value
end

function visitors.variable(node, scope)
    return holderOf(scope, node.name)[node.name]
end

function visitors.let(node, scope)
    scope.variables[node.name] = evaluate(node.value, scope)
end

function visitors.assign(node, scope)
    holderOf(scope, node.name)[node.name] = evaluate(node.value, scope)
end

function visitors.fn(node, scope)
    scope.variables[node.name] = { definition = node, scope = scope }
end

function visitors.block(node, scope)
    local result
    for _, statement in node.body do
        result = evaluate(statement, scope)
    end
    return result
end

function visitors.call(node, scope)
    local callee = holderOf(scope, node.name)[node.name]
    local variables = {}
    for index, parameter in callee.definition.parameters do
        variables[parameter.name] = evaluate(node.arguments[index], scope)
    end
    return evaluate(callee.definition.body, { variables = variables, parent = callee.scope })
end

function visitors.binary(node, scope)
    local operator, left, right = node.operator, evaluate(node.left, scope), evaluate(node.right, scope)
    return if operator == "+" then left + right
        elseif operator == "-" then left - right
        elseif operator == "*" then left * right
        elseif operator == "/" then left / right
        elseif operator == "%" then left % right
        else left < right
end

visitors["if"] = function(node, scope)
    local branch = if evaluate(node.condition, scope) then node.yes else node.no
    return branch and evaluate(branch, scope)
end

visitors["while"] = function(node, scope)
    while evaluate(node.condition, scope) do
        evaluate(node.body, scope)
    end
end

local result
for _ = 1, RUNS do
    local parser = setmetatable({ tokens = tokenize(SOURCE), position = 1 }, Parser)
    result = evaluate({ kind = "block", body = parser:list("end of input") }, { variables = {} })
end

assert(result == 1653)
