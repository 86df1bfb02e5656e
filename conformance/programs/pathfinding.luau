-- A* over weighted terrain, with a binary heap for the frontier.

local SEARCHES = 55
local SIZE = 64
local WALL = 0

type Cell = { x: number, y: number, cost: number }
type Entry = { cell: Cell, priority: number }

local DIRECTIONS = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }

local function push(heap: { Entry }, entry: Entry)
    local index = #heap + 1
    while index > 1 and heap[index // 2].priority > entry.priority do
        heap[index] = heap[index // 2]
        index //= 2
    end
    heap[index] = entry
end

local function pop(heap: { Entry }): Entry
    local top, last = heap[1], table.remove(heap) :: Entry
    local size, index = #heap, 1
    if size == 0 then
        return top
    end
    while index * 2 <= size do
        local child = index * 2
        if child < size and heap[child + 1].priority < heap[child].priority then
            child += 1
        end
        if heap[child].priority >= last.priority then
            break
        end
        heap[index] = heap[child]
        index = child
    end
    heap[index] = last
    return top
end

local function findPath(grid: { { Cell } }, start: Cell, goal: Cell): { Cell }?
    local frontier = { { cell = start, priority = 0 } }
    local costs: { [Cell]: number } = { [start] = 0 }
    local cameFrom: { [Cell]: Cell } = {}

    while #frontier > 0 do
        local cell = pop(frontier).cell
        if cell == goal then
            local path = {}
            while cell ~= start do
                table.insert(path, 1, cell)
                cell = cameFrom[cell]
            end
            return path
        end

        for _, direction in DIRECTIONS do
            local row = grid[cell.y + direction[2]]
            local neighbour = row and row[cell.x + direction[1]]
            if not neighbour or neighbour.cost == WALL then
                continue
            end
            local cost = costs[cell] + neighbour.cost
            if cost < (costs[neighbour] or math.huge) then
                costs[neighbour], cameFrom[neighbour] = cost, cell
                local estimate = math.abs(goal.x - neighbour.x) + math.abs(goal.y - neighbour.y)
                push(frontier, { cell = neighbour, priority = cost + estimate })
            end
        end
    end
    return nil
end

math.randomseed(14)
local grid = {}
for y = 1, SIZE do
    grid[y] = {}
    for x = 1, SIZE do
        grid[y][x] = { x = x, y = y, cost = if math.random() < 0.2 then WALL else math.random(4) }
    end
end

local function randomCell(): Cell
    return grid[math.random(SIZE)][math.random(SIZE)]
end

local totalCost = 0
for _ = 1, SEARCHES do
    for _, cell in findPath(grid, randomCell(), randomCell()) or {} do
        totalCost += cell.cost
    end
end

assert(totalCost == 3806)
