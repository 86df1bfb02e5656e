local function newSetting(): string
    return `  {newWord()}_{newWord()} = {whole()}  `
end

local function newPath(): string
    return `{table.concat(many(pick(5), newWord), "/")}.{newWord()}`
end

local function newRow(): string
    return table.concat(many(4 + pick(8), newWord), ",")
end

local function newTemplate(): string
    return `<b>{newWord()}</b> gave $item to $name & "{newLine()}"`
end

local function newRecord(): string
    return string.pack("<I4 i2 d s1", whole(), pick(999), real(), newWord())
end

local function twice(text: string): string
    return text .. text
end

local ESCAPES: { [string]: string } = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;", ['"'] = "&quot;" }
local VARIABLES: { [string]: string } = { item = "a sword", name = "the keeper" }

for _, word in many(2000, newWord) do
    result = string.byte(word)
    result = string.len(word)
    result = string.lower(word)
    result = string.upper(word)
    result = string.rep(word, 3)
    result = string.reverse(word)
    result = string.sub(word, 2, 4)
    result = word:sub(-1)
    result = word .. "_id"
    result = word .. pass
    result = "[" .. word .. "] = " .. word .. ";"
    result = `{word}: {pass}`
end

for _, line in many(1000, newLine) do
    result = select(8, string.byte(line, 1, 8))
    result = string.sub(line, pass % 20, pass % 20 + 12)
    result = string.upper(line)
    result = line .. "\n"
    result = string.pack("<I4 i2 d s1", pass, -7, 0.5, line)
    result = string.packsize("<I4 i2 d")
end

for _, record in many(1000, newRecord) do
    result = select(4, string.unpack("<I4 i2 d s1", record))
end

for _, essay in many(8, newEssay) do
    result = select(200, string.byte(essay, 1, 200))
    result = string.lower(essay)
    result = string.upper(essay)
    result = string.rep(essay, 4)
    result = string.rep("ab", #essay)
    result = string.reverse(essay)
    result = string.sub(essay, pass % 100 + 2)
    result = essay .. pass
    result = "" for index = 1, 500 do result ..= "piece " end
end

for code = 33, 126 do
    result = string.char(code)
    result = string.char(code, 65, code, 66)
end

--# target: 2

for _, word in many(2000, newWord) do
    result = string.find(word, "or", 1, true)
    result = string.find(word, "[aeiou]n")
    result = string.gsub(word, "a", "A")
    result = string.format("%s=%d", word, pass)
    result = string.format("%-12s|", word)
    result = string.format("%*: %*", word, true)
end

for _, line in many(1000, newLine) do
    result = string.find(line, ",", 1, true)
    result = string.find(line, "then")
    result = string.find(line, "%d+")
    result = string.find(line, "^%s*%u")
    result = string.gsub(line, "%s+", "_")
    result = string.gsub(line, "(%a+) (%a+)", "%2 %1")
    result = string.gsub(line, "%a+", twice)
    result = string.gsub(line, "^%l", string.upper)
    for part in string.gmatch(line, "%S+") do result = part end
    for byte in string.gmatch(line, ".") do result = byte end
    result = string.split(line, " ")
    result = string.split(line, "")
    result = string.format("%q", line)
    result = string.format("[%s] the player said: %s", "info", line)
end

for _, setting in many(1000, newSetting) do
    result = string.match(setting, "^%s*(.-)%s*$")
    result = select(2, string.match(setting, "([%w_]+)%s*=%s*(%d+)"))
end

for _, path in many(1000, newPath) do
    result = string.match(path, "[^/]+$")
    result = string.match(path, "^(.*)%.")
    for part in string.gmatch(path, "[^/]+") do result = part end
end

for _, row in many(1000, newRow) do
    result = string.split(row)
end

for _, template in many(500, newTemplate) do
    result = string.gsub(template, '[<>&"]', ESCAPES)
    result = string.gsub(template, "%$(%w+)", VARIABLES)
    result = string.match(template, "%b<>")
end

for _, essay in many(8, newEssay) do
    result = string.find(essay, "the missing needle", 1, true)
    result = string.find(essay, "%d%d%d%d%d")
    result = string.find(essay, "%f[%a]quaquaqua%f[%A]")
    result = string.gsub(essay, "then", "THEN")
    result = string.gsub(essay, "%s+", " ")
    result = string.gsub(essay, "%d+", twice)
    for part in string.gmatch(essay, "%a+") do result = part end
    for _, count in string.gmatch(essay, "(%a+) (%d+)") do result = count end
    result = string.split(essay, " ")
    result = string.split(essay, ", ")
    result = string.format("%q", essay)
    result = string.format("<p>%s</p>", essay)
end

for _, n in many(2000, whole) do
    result = string.format("%d", n + pass)
    result = string.format("%02d:%02d", n % 60, pass % 60)
    result = string.format("%08x", n + pass)
end

for _, x in many(2000, real) do
    result = string.format("%.2f", x + pass)
    result = string.format("%g", x + pass)
    result = string.format("%.17g", x + pass)
    result = string.format("%10.3e", x + pass)
end
