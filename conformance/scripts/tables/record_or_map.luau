-- A table keeps its contents as it moves between record-like and map-like use.
local function summary(subject)
    local count, sum = 0, 0
    for _, value in subject do
        count += 1
        sum += value
    end
    return count, sum
end
local function area(shape) return shape.width * shape.height end

local subject = { width = 2, height = 3 }
for _ = 1, 200 do area(subject) end
for index = 1, 300 do
    subject["extra" .. index] = index
    subject.width = index
    assert(area(subject) == index * 3)
end
print(area(subject), subject.extra1, subject.extra300, summary(subject))
for index = 1, 300 do subject["extra" .. index] = nil end
print(area(subject), subject.extra1, summary(subject))
subject[true], subject[0.5], subject[subject], subject[1] = 1, 2, 3, 4
print(area(subject), summary(subject))

local clone = table.clone(subject)
clone.width = 1
print(area(clone), area(subject), clone[subject])
table.clear(subject)
print(next(subject), pcall(area, subject))
subject.height, subject.width = 5, 7
print(area(subject), summary(subject))

-- A sliding window of keys, as in a cache or a queue.
local window, queue = {}, {}
for index = 1, 400 do
    window["key" .. index], window["key" .. index - 4] = index, nil
    queue[index], queue[index - 4] = index, nil
end
print(window.key396, window.key397, summary(window))
print(queue[396], queue[397], summary(queue))
