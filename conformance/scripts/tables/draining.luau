--# heavy
-- A large array is emptied from the front while its holes are filled again. `next` must see every store.
local state = 1
local function random(count)
    state = state * 48271 % 2147483647
    return state % count + 1
end

local function first(list, size)
    for index = 1, size do
        if list[index] ~= nil then
            return index
        end
    end
    return nil
end

local SIZE = 1024
for round = 1, 6 do
    local list, model, total = table.create(SIZE, round), table.create(SIZE, round), 0
    while next(list) do
        local key, value = next(list)
        assert(key == first(model, SIZE) and value == model[key])
        list[key], model[key] = nil, nil
        total += key
        local choice, index = random(200), random(SIZE)
        if choice <= 8 then
            list[index] = { index }
            model[index] = list[index]
        elseif choice <= 12 then
            rawset(list, index, 0.5)
            model[index] = 0.5
        elseif choice == 13 then
            table.move({ 7, 8 }, 1, 2, math.min(index, SIZE - 1), list)
            table.move({ 7, 8 }, 1, 2, math.min(index, SIZE - 1), model)
        elseif choice == 14 then
            collectgarbage()
        elseif choice <= 16 then
            for at = 1, SIZE do
                assert(list[at] == model[at])
            end
        elseif choice == 17 then
            list = table.clone(list)
        end
    end
    print(total, first(model, SIZE))
end
