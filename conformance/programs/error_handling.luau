-- A request handler that validates, retries and rolls back. About one request in five fails.

local REQUESTS = 54000

type Request = { from: any, to: any, amount: any }
type Failure = { code: string, retry: boolean }

local balances: { number } = table.create(50, 1000)
local outcomes = { ok = 0, invalid = 0, funds = 0, busy = 0, bug = 0 }

local function checkAccount(value: any): number
    if type(value) ~= "number" then
        error(`invalid account {value}`, 2)
    end
    return value
end

local function validate(request: Request): (number, number, number)
    assert(request.amount > 0, "invalid amount")
    return checkAccount(request.from), checkAccount(request.to), request.amount
end

local function transfer(from: number, to: number, amount: number)
    balances[from] -= amount
    balances[to] += amount
    if balances[from] < 0 then
        error({ code = "funds", retry = false })
    elseif math.random(20) == 1 then
        error({ code = "busy", retry = true })
    end
end

local function transaction(from: number, to: number, amount: number)
    local savedFrom, savedTo = balances[from], balances[to]
    local ok, problem = pcall(transfer, from, to, amount)
    if not ok then
        balances[from], balances[to] = savedFrom, savedTo
        error(problem, 0)
    end
end

local function classify(problem: any): Failure
    if type(problem) == "table" then
        return problem
    end
    return { code = if string.find(problem, "invalid", 1, true) then "invalid" else "bug", retry = false }
end

local function handle(request: Request): string
    local attempts = 0
    while true do
        attempts += 1
        local ok, failure = xpcall(function()
            transaction(validate(request))
        end, classify)
        if ok then
            return "ok"
        elseif not failure.retry or attempts == 2 then
            return failure.code
        end
    end
end

math.randomseed(18)
for id = 1, REQUESTS do
    local request: Request = { from = math.random(50), to = math.random(50), amount = math.random(-10, 200) }
    if id % 23 == 0 then
        request.to = "nobody"
    elseif id % 41 == 0 then
        request.amount = nil
    end
    outcomes[handle(request)] += 1
end

assert(`{outcomes.ok} {outcomes.invalid} {outcomes.funds} {outcomes.busy} {outcomes.bug}` == "43445 4954 4231 110 1260")
