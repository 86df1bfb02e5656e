-- Loops over arrays of numbers: heat diffusion, matrix products, a knapsack and a prime sieve.

local ROUNDS = 10

type Matrix = { { number } }

local function diffuse(side: number, steps: number): number
    local current, following = table.create(side * side, 0), table.create(side * side, 0)
    for _ = 1, steps do
        current[side * (side // 2) + side // 2] = 1000
        for y = 1, side - 2 do
            for x = 2, side - 1 do
                local cell = y * side + x
                local around = current[cell - 1] + current[cell + 1] + current[cell - side] + current[cell + side]
                following[cell] = current[cell] * 0.2 + around * 0.2
            end
        end
        current, following = following, current
    end
    local heat = 0
    for _, value in current do
        heat += value
    end
    return heat
end

local function randomMatrix(size: number): Matrix
    local matrix = {}
    for row = 1, size do
        matrix[row] = {}
        for column = 1, size do
            matrix[row][column] = math.random(-8, 8) / 4
        end
    end
    return matrix
end

local function multiply(a: Matrix, b: Matrix): Matrix
    local product = {}
    for row = 1, #a do
        local source, target = a[row], {}
        for column = 1, #b[1] do
            local sum = 0
            for inner = 1, #b do
                sum += source[inner] * b[inner][column]
            end
            target[column] = sum
        end
        product[row] = target
    end
    return product
end

local function knapsack(items: number, capacity: number): number
    local best = table.create(capacity + 1, 0)
    for _ = 1, items do
        local weight, worth = math.random(5, 60), math.random(100)
        for room = capacity + 1, weight + 1, -1 do
            best[room] = math.max(best[room], best[room - weight] + worth)
        end
    end
    return best[capacity + 1]
end

local function countPrimes(limit: number): number
    local composite, count = table.create(limit, false), 0
    for candidate = 2, limit do
        if not composite[candidate] then
            count += 1
            for multiple = candidate * candidate, limit, candidate do
                composite[multiple] = true
            end
        end
    end
    return count
end

math.randomseed(21)
local checksum = 0
for _ = 1, ROUNDS do
    assert(countPrimes(50000) == 5133)
    checksum += diffuse(40, 40) + knapsack(80, 1000) + multiply(randomMatrix(48), randomMatrix(48))[7][11]
end

assert(math.round(checksum) == 217484)
