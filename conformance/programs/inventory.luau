-- Players loot, craft and sell with slot-based inventories and a frozen item catalogue.

local ACTIONS = 81000
local SLOTS = 16

type Item = { stackSize: number, value: number, durability: number?, recipe: { [string]: number }? }
type Stack = { id: string, count: number, durability: number? }

local ITEMS: { [string]: Item } = table.freeze({
    wood = { stackSize = 32, value = 1 },
    ore = { stackSize = 16, value = 3 },
    herb = { stackSize = 20, value = 2 },
    hide = { stackSize = 8, value = 4 },
    ingot = { stackSize = 16, value = 9, recipe = { ore = 2, wood = 1 } },
    potion = { stackSize = 4, value = 12, recipe = { herb = 4 } },
    sword = { stackSize = 1, value = 45, durability = 3, recipe = { ingot = 2, wood = 2, hide = 1 } },
})
local LOOT = { "wood", "wood", "ore", "ore", "herb", "hide" }
local CRAFTABLE = { "ingot", "ingot", "potion", "sword" }

local Inventory = {}
Inventory.__index = Inventory

type Inventory = typeof(setmetatable({} :: { stacks: { Stack }, gold: number }, Inventory))

function Inventory.new(): Inventory
    return setmetatable({ stacks = {}, gold = 0 }, Inventory)
end

function Inventory.count(self: Inventory, id: string): number
    local total = 0
    for _, stack in self.stacks do
        if stack.id == id then
            total += stack.count
        end
    end
    return total
end

-- Returns how many did not fit.
function Inventory.add(self: Inventory, id: string, count: number): number
    local item = ITEMS[id]
    for _, stack in self.stacks do
        if stack.id == id and stack.count < item.stackSize then
            local moved = math.min(count, item.stackSize - stack.count)
            stack.count += moved
            count -= moved
        end
    end
    while count > 0 and #self.stacks < SLOTS do
        local moved = math.min(count, item.stackSize)
        table.insert(self.stacks, { id = id, count = moved, durability = item.durability })
        count -= moved
    end
    return count
end

function Inventory.remove(self: Inventory, id: string, count: number)
    for slot = #self.stacks, 1, -1 do
        local stack = self.stacks[slot]
        if stack.id == id then
            local moved = math.min(count, stack.count)
            stack.count -= moved
            count -= moved
            if stack.count == 0 then
                table.remove(self.stacks, slot)
            end
        end
    end
end

function Inventory.craft(self: Inventory, id: string): boolean
    local recipe = assert(ITEMS[id].recipe)
    for ingredient, needed in recipe do
        if self:count(ingredient) < needed then
            return false
        end
    end
    for ingredient, needed in recipe do
        self:remove(ingredient, needed)
    end
    return self:add(id, 1) == 0
end

function Inventory.fight(self: Inventory)
    for slot, stack in self.stacks do
        if stack.durability then
            stack.durability -= 1
            self.gold += 20
            if stack.durability == 0 then
                table.remove(self.stacks, slot)
            end
            return
        end
    end
end

function Inventory.sellSurplus(self: Inventory)
    for id, item in ITEMS do
        local surplus = self:count(id) - item.stackSize
        if surplus > 0 then
            self:remove(id, surplus)
            self.gold += surplus * item.value
        end
    end
end

math.randomseed(22)
local players = {}
for index = 1, 20 do
    players[index] = Inventory.new()
end

local crafted = 0
for _ = 1, ACTIONS do
    local player, roll = players[math.random(#players)], math.random(10)
    if roll <= 5 then
        if player:add(LOOT[math.random(#LOOT)], math.random(6)) > 0 then
            player:sellSurplus()
        end
    elseif roll == 6 then
        player:fight()
    elseif player:craft(CRAFTABLE[math.random(#CRAFTABLE)]) then
        crafted += 1
    end
end

local gold = 0
for _, player in players do
    gold += player.gold
end

assert(crafted == 27053)
assert(gold == 514404)
