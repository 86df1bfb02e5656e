--# heavy
-- Every `string` function on each pair of edge values, and then on the combinations in `PLANS`.
local NAMES = {
    "byte", "char", "find", "format", "gmatch", "gsub", "len", "lower", "match", "pack", "packsize", "rep",
    "reverse", "split", "sub", "unpack", "upper",
}
local ANY = table.pack(
    nil, true, false, 0, -0, 1, 3, -1, 0.5, -1.5, 2 ^ 31, 2 ^ 32, 2 ^ 53, math.huge, -math.huge, math.nan,
    "", "2", "text", 2i, vector.create(1, -2, 0.5), { 3, 1, 2 }, buffer.fromstring("0123456789"), function(...) return ... end
)
local TEXTS = table.pack("", "a", "aXa\0\255 1", 12.5)
local PATTERNS = table.pack("", "a", ".", "^a", "%d*", "()(a)", "\0", "%", "[", 2)
local INDICES = table.pack(nil, 0, 1, 2.9, 7, 8, 9, -1, -7, -8, 2 ^ 31 - 1, -2 ^ 31 + 1, 2 ^ 31, math.nan, "2", "text")
local OPTIONS = table.pack("b", "B", "<i3", "<I4", ">i8", "<I8", "<i16", "f", "d", "z", "s1", "c2", "x")
local BYTES = table.pack(nil, 0, 65.9, 255, 256, -1, "66")
local PLANS = {
    byte = { TEXTS, INDICES, INDICES },
    char = { BYTES, BYTES, BYTES },
    find = { TEXTS, PATTERNS, INDICES, table.pack(true, false) },
    format = { table.pack("%d", "%5i", "%u", "%x", "%o", "%c", "%e", "%.2f", "%g", "%s", "%.1s", "%q", "%*"), ANY },
    gmatch = { TEXTS, PATTERNS },
    gsub = { TEXTS, PATTERNS, table.pack(nil, "", "<%0>", "%2", 7, { a = "A" }, string.len), table.pack(nil, 0, 1, -1, math.nan, "text") },
    match = { TEXTS, PATTERNS, INDICES },
    pack = { OPTIONS, ANY },
    packsize = { OPTIONS },
    split = { TEXTS, PATTERNS },
    sub = { TEXTS, INDICES, INDICES },
    unpack = { OPTIONS, table.pack("", "\1a\0", string.rep("\255", 16), "\0\0\0\128\0\0\0\0"), INDICES },
}

local function describe(value)
    local kind = type(value)
    if kind == "string" then
        return `"{value:gsub("[^ -~]", function(char) return `\\{char:byte()}` end):gsub("0x%x+", "ADDRESS")}"`
    elseif kind == "table" and value ~= _G then
        local entries = {}
        for key, item in next, value do
            table.insert(entries, `{describe(key)}={describe(item)}`)
        end
        table.sort(entries)
        return `\{{table.concat(entries, " ")}}`
    end
    local plain = kind == "nil" or kind == "boolean" or kind == "number"
    return if plain then tostring(value) elseif kind == "integer" or kind == "vector" then `{kind}({value})` else kind
end

local function list(...)
    local parts = {}
    for index = 1, select("#", ...) do
        parts[index] = describe((select(index, ...)))
    end
    return table.concat(parts, ", ")
end

local function call(name, ...)
    -- An iterator is shown by its first results.
    local subject = if name == "gmatch" then function(...) return string.gmatch(...)() end else string[name]
    print(`{name}({list(...)})`, list(pcall(subject, ...)))
end

-- Each prefix is a call too, which covers missing arguments.
local function walk(name, pools, arguments, count)
    call(name, table.unpack(arguments, 1, count))
    local pool = pools[count + 1]
    for index = 1, if pool then pool.n else 0 do
        arguments[count + 1] = pool[index]
        walk(name, pools, arguments, count + 1)
    end
end

for _, name in NAMES do
    walk(name, { ANY, ANY }, {}, 0)
    if PLANS[name] then walk(name, PLANS[name], {}, 0) end
end
