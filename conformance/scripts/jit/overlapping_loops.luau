-- A break that goes straight to the start of the outer loop makes the inner one end after the outer one's last jump.
local function count(limit)
    local total, outer = 0, 0
    while true do
        outer += 1
        local inner = 0
        while true do
            if outer == limit then
                return total
            end
            inner += 1
            total += inner
            if inner >= outer then
                break
            end
        end
    end
end

for limit = 1, 12 do
    print(count(limit))
end
