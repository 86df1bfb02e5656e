-- Middleware, partial application, memoisation and deferred calls, all forwarding `...`.

local CALLS = 72000

type Handler = (...any) -> ...any

local function sum(...: number): number
    local total = 0
    for index = 1, select("#", ...) do
        total += select(index, ...) or 0
    end
    return total
end

local function bounds(...: number): (number, number, number)
    return math.min(...), math.max(...), sum(...)
end

local function mapAll(transform: (any) -> any, ...: any): ...any
    if select("#", ...) == 0 then
        return
    end
    return transform((...)), mapAll(transform, select(2, ...))
end

local function bind(handler: Handler, first: any): Handler
    return function(...)
        return handler(first, ...)
    end
end

local resultsSeen = 0
local function counted(handler: Handler): Handler
    local function record(...)
        resultsSeen += select("#", ...)
        return ...
    end
    return function(...)
        return record(handler(...))
    end
end

local function memoised(handler: Handler): Handler
    local root: any = {}
    return function(...)
        local node = root
        for _, argument in { ... } do
            node[argument] = node[argument] or {}
            node = node[argument]
        end
        node.results = node.results or table.pack(handler(...))
        return table.unpack(node.results, 1, node.results.n)
    end
end

local deferred = {}
local function defer(handler: Handler, ...: any)
    table.insert(deferred, { handler = handler, arguments = table.pack(...) })
end

local function flush(): number
    local total = 0
    for _, call in deferred do
        total += call.handler(table.unpack(call.arguments, 1, call.arguments.n))
    end
    table.clear(deferred)
    return total
end

local measure = counted(bind(bounds, 10))
local cachedMeasure = memoised(measure)
local checksum = 0
for step = 1, CALLS do
    local low, high, total = measure(mapAll(math.abs, step % 7 - 3, step % 11 - 5, step % 29))
    defer(sum, low, nil, high, cachedMeasure(step % 5, total % 9))
    if step % 32 == 0 then
        checksum += flush()
    end
end

assert(checksum + resultsSeen == 3442831)
