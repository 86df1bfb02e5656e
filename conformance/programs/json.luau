-- Encodes a saved game as JSON and decodes it again.

local ROUND_TRIPS = 27

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\t"] = "\\t" }
local UNESCAPES = { ['"'] = '"', ["\\"] = "\\", ["/"] = "/", n = "\n", t = "\t" }

local function encode(value: any): string
    if type(value) == "string" then
        return '"' .. value:gsub('[%c"\\]', ESCAPES) .. '"'
    elseif type(value) ~= "table" then
        return tostring(value)
    end

    local parts = {}
    if #value > 0 then
        for index, item in ipairs(value) do
            parts[index] = encode(item)
        end
        return "[" .. table.concat(parts, ",") .. "]"
    end
    for key, item in pairs(value) do
        table.insert(parts, encode(key) .. ":" .. encode(item))
    end
    return "{" .. table.concat(parts, ", ") .. "}"
end

local function decode(text: string): any
    local position = 1

    local function peek(): string
        position = text:find("%S", position) or #text + 1
        return text:sub(position, position)
    end

    local function accept(char: string): boolean
        if peek() ~= char then
            return false
        end
        position += 1
        return true
    end

    local function expect(char: string)
        if not accept(char) then
            error(`expected {char} at byte {position}`)
        end
    end

    local function readString(): string
        expect('"')
        local result = ""
        while true do
            local stop = assert(text:find('["\\]', position), "unfinished string")
            result ..= text:sub(position, stop - 1)
            if text:byte(stop) == 34 then
                position = stop + 1
                return result
            end
            result ..= UNESCAPES[text:sub(stop + 1, stop + 1)]
            position = stop + 2
        end
    end

    local function readValue(): any
        local char = peek()
        if char == '"' then
            return readString()
        elseif char == "[" then
            position += 1
            local array = {}
            while not accept("]") do
                table.insert(array, readValue())
                accept(",")
            end
            return array
        elseif char == "{" then
            position += 1
            local object = {}
            while not accept("}") do
                local key = readString()
                expect(":")
                object[key] = readValue()
                accept(",")
            end
            return object
        end

        local word = assert(text:match("^[%w.+-]+", position), "expected a value")
        position += #word
        if word == "true" or word == "false" then
            return word == "true"
        end
        return tonumber(word)
    end

    return readValue()
end

math.randomseed(8)
local save: any = { version = 3, players = {} }
for id = 1, 50 do
    local items = {}
    for slot = 1, math.random(2, 6) do
        items[slot] = { kind = "item_" .. math.random(200), count = math.random(64), bound = slot % 2 == 0 }
    end
    save.players[id] = {
        id = id,
        name = "Player " .. id,
        motto = 'Say "friend"\n\tand enter',
        position = { math.random(1e4) / 8, math.random(100), -math.random(1e4) / 10 },
        stats = { health = math.random(100), stamina = math.random(100) / 100 },
        items = items,
    }
end

local bytes = 0
for _ = 1, ROUND_TRIPS do
    local text = encode(save)
    bytes += #text
    save = decode(text)
end

assert(save.players[50].motto == 'Say "friend"\n\tand enter')
assert(bytes == 455139)
