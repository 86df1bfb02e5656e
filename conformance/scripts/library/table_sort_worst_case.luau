--# heavy
-- A comparator that decides values lazily drives quicksort to its depth limit and its fallback.
local SIZE = 2000
local UNDECIDED = math.huge
local ids, values = {}, table.create(SIZE, UNDECIDED)
for id = 1, SIZE do ids[id] = id end

local decided, pivot, comparisons = 0, nil, 0
table.sort(table.clone(ids), function(a, b)
    comparisons += 1
    if values[a] == UNDECIDED and values[b] == UNDECIDED then
        decided += 1
        values[if a == pivot then a else b] = decided
    end
    if values[a] == UNDECIDED then pivot = a elseif values[b] == UNDECIDED then pivot = b end
    return values[a] < values[b]
end)
print("not quadratic", comparisons < SIZE * 100)

-- The same input with its large values tied: the fallback's order shows.
table.sort(ids, function(a, b) return math.min(values[a], 200) < math.min(values[b], 200) end)
print(table.concat(ids, " ", 190, 230), table.concat(ids, " ", SIZE - 20))
