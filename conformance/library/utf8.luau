local FIRST_LETTERS: { number } = { 0x61, 0x61, 0xE0, 0x430, 0x3041, 0x1F600 }

local function newCode(): number
    return FIRST_LETTERS[pick(#FIRST_LETTERS)] + pick(25)
end

local function mixedText(letters: number): () -> string
    return function(): string
        return utf8.char(table.unpack(many(letters, newCode)))
    end
end

for _, code in many(1000, newCode) do
    result = utf8.char(code)
    result = utf8.char(code, 32, code, 33)
end

for _, name in many(1000, mixedText(10)) do
    result = utf8.codepoint(name)
    result = utf8.codepoint(name, 1, -1)
    result = utf8.len(name)
    result = utf8.offset(name, 6)
    for _, code in utf8.codes(name) do result = code end
end

for _, story in many(8, mixedText(4000)) do
    result = utf8.codepoint(story, 1, -1)
    result = utf8.len(story)
    result = utf8.offset(story, 3000)
    for _, code in utf8.codes(story) do result = code end
end

for _, essay in many(8, newEssay) do
    result = utf8.len(essay)
end
