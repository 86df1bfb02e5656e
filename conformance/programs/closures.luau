-- Lazy sequences and a small state store, both made of nothing but closures.

local ROUNDS = 9000

type Sequence<T> = () -> T?

local function range(first: number, last: number): Sequence<number>
    local current = first - 1
    return function()
        current += 1
        return if current <= last then current else nil
    end
end

local function map<T, U>(source: Sequence<T>, transform: (T) -> U): Sequence<U>
    return function()
        local value = source()
        return if value ~= nil then transform(value) else nil
    end
end

local function filter<T>(source: Sequence<T>, keep: (T) -> boolean): Sequence<T>
    return function()
        for value in source do
            if keep(value) then
                return value
            end
        end
        return nil
    end
end

local function fold<T, A>(source: Sequence<T>, result: A, combine: (A, T) -> A): A
    for value in source do
        result = combine(result, value)
    end
    return result
end

local function compose<A, B, C>(first: (A) -> B, second: (B) -> C): (A) -> C
    return function(value)
        return second(first(value))
    end
end

local function adder(amount: number): (number) -> number
    return function(value)
        return value + amount
    end
end

local function state<T>(value: T): (() -> T, ((T) -> T) -> ())
    local function read()
        return value
    end
    local function update(change: (T) -> T)
        value = change(value)
    end
    return read, update
end

local readScore, updateScore = state(0)
for round = 1, ROUNDS do
    local divisor = round % 5 + 2
    local scramble = compose(adder(round), function(value: number)
        return value * value % 1009
    end)
    local multiples = filter(map(range(1, 40), scramble), function(value)
        return value % divisor == 0
    end)
    local steps = map(multiples, adder)
    local gained = fold(steps, 0, function(total, step)
        return step(total)
    end)
    updateScore(function(score)
        return (score * 3 + gained) % 1000003
    end)
end

assert(readScore() == 618984)
