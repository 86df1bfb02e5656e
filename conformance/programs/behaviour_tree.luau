-- Villagers share one behaviour tree, whose nodes are tagged tables.

local TICKS = 1500

type Status = "success" | "failure" | "running"
type Villager = { position: number, hunger: number, energy: number, wood: number, delivered: number, meals: number }
type Node =
    | { kind: "sequence", children: { Node } }
    | { kind: "selector", children: { Node } }
    | { kind: "invert", child: Node }
    | { kind: "above", stat: string, threshold: number }
    | { kind: "walk", destination: number }
    | { kind: "action", run: (Villager) -> Status }

local HOME, KITCHEN, STORE, FOREST = 0, 3, 6, 14

local function tick(node: Node, villager: Villager): Status
    if node.kind == "sequence" then
        for _, child in node.children do
            local status = tick(child, villager)
            if status ~= "success" then
                return status
            end
        end
        return "success"
    elseif node.kind == "selector" then
        for _, child in node.children do
            local status = tick(child, villager)
            if status ~= "failure" then
                return status
            end
        end
        return "failure"
    elseif node.kind == "invert" then
        local status = tick(node.child, villager)
        return if status == "success" then "failure" elseif status == "failure" then "success" else status
    elseif node.kind == "above" then
        return if (villager :: any)[node.stat] > node.threshold then "success" else "failure"
    elseif node.kind == "walk" then
        if villager.position == node.destination then
            return "success"
        end
        villager.position += math.sign(node.destination - villager.position)
        return "running"
    end
    return node.run(villager)
end

local function above(stat: string, threshold: number): Node
    return { kind = "above", stat = stat, threshold = threshold }
end

local function errand(condition: Node, destination: number, work: (Villager) -> ()): Node
    local function run(villager: Villager): Status
        work(villager)
        return "success"
    end
    return {
        kind = "sequence",
        children = { condition, { kind = "walk", destination = destination }, { kind = "action", run = run } },
    }
end

local tree: Node = {
    kind = "selector",
    children = {
        errand(above("hunger", 70), KITCHEN, function(villager)
            villager.hunger = 0
            villager.meals += 1
        end),
        errand({ kind = "invert", child = above("energy", 10) }, HOME, function(villager)
            villager.energy = 100
        end),
        errand(above("wood", 7), STORE, function(villager)
            villager.delivered += villager.wood
            villager.wood = 0
        end),
        errand(above("energy", 0), FOREST, function(villager)
            villager.wood += 1
            villager.energy -= 4
        end),
    },
}

local villagers: { Villager } = {}
for id = 1, 100 do
    villagers[id] = { position = id % 15, hunger = id % 60, energy = 100 - id % 70, wood = 0, delivered = 0, meals = 0 }
end

for _ = 1, TICKS do
    for _, villager in villagers do
        villager.hunger += 1
        tick(tree, villager)
    end
end

local delivered, meals = 0, 0
for _, villager in villagers do
    delivered += villager.delivered
    meals += villager.meals
end

assert(delivered == 29112)
assert(meals == 1890)
