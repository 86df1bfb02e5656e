--# heavy
-- Tables big enough to be scanned in slices and rebuilt many times.
local SIZE = 200000
local list, map, sparse = {}, {}, {}
for index = 1, SIZE do
    list[index] = index
    map["key" .. index] = index
    sparse[index * 1024] = index
end
list[SIZE // 2] = "boxed"
print(#list, list[SIZE], map.key1, map["key" .. SIZE], sparse[SIZE * 1024], #sparse)

-- New objects are written all over old tables while garbage drives the collector.
collectgarbage("collect")
for round = 1, 3 do
    for step = 0, SIZE - 1 do
        local index = step * 7919 % SIZE + 1
        list[index] = { index + round }
        if step % 4 == 0 then map["key" .. index] = { index } end
    end
end
local listSum, mapSum, sparseSum = 0, 0, 0
for _, box in list do listSum += box[1] end
for key, value in map do
    mapSum += if type(value) == "table" then value[1] else value
    map[key] = nil
end
for _, value in sparse do sparseSum += value end
print(listSum, mapSum, sparseSum, next(map))

local backwards = {}
for index = SIZE, 1, -1 do backwards[index] = SIZE - index end
table.sort(backwards)
print(#backwards, backwards[1], backwards[SIZE])
