local Class = {}
Class.__index = Class

function Class.__tostring(): string
    return "an object"
end

local function newObject(): any
    return setmetatable({ x = real(), y = real(), name = newWord() }, Class)
end

local function newAnything(): any
    return ({ real, newWord, newObject })[pick(3)]()
end

local function textOf(make: () -> number): () -> string
    return function(): string
        return tostring(make())
    end
end

local function identity<T>(value: T): T
    return value
end

local function count(...: any): number
    return select("#", ...)
end

local function second(...: any): any
    return (select(2, ...))
end

local function throw(value: any, level: number?)
    error(value, level)
end

local function throwFrom(depth: number, value: any)
    if depth == 0 then
        error(value)
    end
    throwFrom(depth - 1, value)
end

local function check(message: string)
    assert(false, message)
end

local function readMissing(object: any): any
    return object.missing.field
end

local function addMissing(object: any): any
    return object.x + object.missing
end

local function callMissing(object: any)
    object:missing()
end

local function floorOf(value: any): number
    return math.floor(value)
end

local FAILURE: { code: number } = { code = 7 }
local environment: { [string]: any } = {}

for _, value in many(1000, newAnything) do
    assert(value, "is missing")
    gcinfo()
    result = rawequal(value, 1)
    result = type(value)
    result = typeof(value)
    result = count(value, 2, 3)
    result = second(1, value, 3) == value
    result = pcall(identity, value)
    result = xpcall(identity, identity, value)
    newproxy(true)
    getfenv(identity)
    setfenv(identity, environment)
end

for _, object in many(1000, newObject) do
    result = getmetatable(object) == Class
    setmetatable(object, Class)
    result = rawget(object, "x")
    rawset(object, "x", pass)
    next(object)
    for _, field in pairs(object) do end
    result = tostring(object)
    tostring(FAILURE)
    result = tostring(object.x > 0)
    result = tostring(object.name)
end

for _, numbers in many(500, listOf(8, whole)) do
    result = rawlen(numbers)
    result = unpack(numbers)
    result = count(unpack(numbers))
    for _, n in ipairs(numbers) do result = n end
end

for _, manyNumbers in many(4, listOf(5000, whole)) do
    for _, n in ipairs(manyNumbers) do result = n end
    for _, n in pairs(manyNumbers) do result = n end
    local key = next(manyNumbers) while key do result = key key = next(manyNumbers, key) end
    result = select(150, unpack(manyNumbers, 1, 200))
end

--# target: 2

for _, n in many(2000, whole) do
    result = tostring(n + pass)
    result = tostring((n + pass) / 100)
end

for _, x in many(2000, real) do
    result = tostring(x + pass)
    result = tostring(vector.create(x, pass, 0))
end

for _, wholeText in many(2000, textOf(whole)) do
    result = tonumber(wholeText)
    result = tonumber(wholeText, 16)
end

for _, realText in many(2000, textOf(real)) do
    result = tonumber(realText)
end

for _, word in many(2000, newWord) do
    result = tonumber(word)
end

--# target: 10

for _, word in many(200, newWord) do
    result = select(2, pcall(throw, word))
    result = select(2, pcall(throw, word, 0))
    result = select(2, pcall(throw, FAILURE)).code
    result = select(2, pcall(error, word))
    result = select(2, pcall(throwFrom, 10, word))
    result = select(2, pcall(check, word))
    result = select(2, xpcall(throw, identity, word))
end

for _, object in many(200, newObject) do
    result = select(2, pcall(readMissing, object))
    result = select(2, pcall(addMissing, object))
    result = select(2, pcall(callMissing, object))
    result = select(2, pcall(floorOf, object))
end
