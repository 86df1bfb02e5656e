type Item = { name: string, score: number, level: number }

local function newItem(): Item
    return { name = newWord(), score = real(), level = pick(10) }
end

local function mapOf(count: number): () -> { [string]: number }
    return function(): { [string]: number }
        local map: { [string]: number } = {}
        for index = 1, count do
            map[`{newWord()}{index}`] = index
        end
        return map
    end
end

local function ignore() end

local function descending(a: any, b: any): boolean
    return a > b
end

local function byScore(a: Item, b: Item): boolean
    return a.score < b.score
end

local function byLevelAndName(a: Item, b: Item): boolean
    if a.level ~= b.level then
        return a.level < b.level
    end
    return a.name < b.name
end

local scratch: { any } = {}

for _, numbers in many(500, listOf(8, whole)) do
    table.clear(scratch) table.move(numbers, 1, 8, 1, scratch)
    result = table.clone(numbers)
    result = table.create(8)
    result = table.create(8, 0)
    result = table.create(8, "")
    result = table.find(numbers, numbers[6])
    result = table.foreach(numbers, ignore)
    result = table.foreachi(numbers, ignore)
    result = table.getn(numbers)
    result = table.isfrozen(numbers)
    result = table.maxn(numbers)
    result = table.move(numbers, 1, 8, 1, {})
    result = table.pack(pass, "two", numbers)
    result = table.unpack(numbers)
    result = table.freeze({ pass })
    table.insert(numbers, pass) result = table.remove(numbers)
    table.insert(numbers, 1, pass) result = table.remove(numbers, 2)
    result = {} for index = 1, 8 do table.insert(result, index) end
end

for _, words in many(500, listOf(8, newWord)) do
    result = table.clone(words)
    result = table.find(words, "absent")
    result = table.move(words, 1, 8, 1, {})
    result = select(3, table.unpack(words, 2, 5))
    table.insert(words, 3, "new") result = table.remove(words, 1)
    result = {} for _, word in words do table.insert(result, word) end
    table.insert(words, 4, "stray") table.discard(words, "stray", 1)
    -- Luau: table.insert(words, 4, "stray") table.remove(words, table.find(words, "stray"))
end

for _, item in many(1000, newItem) do
    result = table.clone(item).name
end

for _, manyNumbers in many(4, listOf(5000, whole)) do
    table.clear(scratch) table.move(manyNumbers, 1, 5000, 1, scratch)
    result = table.clone(manyNumbers)
    result = #table.create(5000)
    result = table.create(5000, 0)
    result = table.create(5000, false)
    result = table.find(manyNumbers, -1)
    result = table.maxn(manyNumbers)
    result = table.pack(table.unpack(manyNumbers, 1, 200))
    table.insert(manyNumbers, 1, pass) result = table.remove(manyNumbers, 2)
    result = {} for index = 1, 5000 do table.insert(result, index) end
end

for _, manyWords in many(4, listOf(5000, newWord)) do
    result = table.clone(manyWords)
    result = table.find(manyWords, "absent")
    result = table.foreachi(manyWords, ignore)
    result = table.move(manyWords, 1, 5000, 1, {})
    result = table.unpack(manyWords, 1, 200)
    table.insert(manyWords, 1, "new") result = table.remove(manyWords, 2)
    result = {} for _, word in manyWords do table.insert(result, word) end
end

for _, map in many(4, mapOf(2000)) do
    table.clone(map)
    table.clear(table.clone(map))
    table.foreach(map, ignore)
end

--# target: 2

for _, numbers in many(500, listOf(8, whole)) do
    result = table.concat(numbers, ",")
    result = table.clone(numbers) table.sort(result)
    result = table.clone(numbers) table.sort(result, descending)
end

for _, words in many(500, listOf(8, newWord)) do
    result = table.concat(words)
    result = table.concat(words, ", ")
    result = table.clone(words) table.sort(result)
end

for _, manyNumbers in many(4, listOf(5000, whole)) do
    result = table.concat(manyNumbers, ",")
    result = table.clone(manyNumbers) table.sort(result)
    result = table.clone(manyNumbers) table.sort(result, descending)
end

for _, manyWords in many(4, listOf(5000, newWord)) do
    result = table.concat(manyWords)
    result = table.concat(manyWords, " ")
    result = table.clone(manyWords) table.sort(result)
    result = table.clone(manyWords) table.sort(result, descending)
end

for _, lines in many(4, listOf(500, newLine)) do
    result = table.concat(lines, "\n")
end

for _, items in many(4, listOf(2000, newItem)) do
    result = table.clone(items) table.sort(result, byScore) result = result[100].name
    result = table.clone(items) table.sort(result, byLevelAndName) result = result[100].score
end
