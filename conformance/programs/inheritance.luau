-- Two armies built from a three-level class hierarchy fight until one is gone.

local BATTLES = 300

local Unit = {}
Unit.__index = Unit

type Unit = typeof(setmetatable({} :: { health: number, maxHealth: number, power: number, armour: number }, Unit))

function Unit.new(health: number, power: number, armour: number): Unit
    return setmetatable({ health = health, maxHealth = health, power = power, armour = armour }, Unit)
end

function Unit.isAlive(self: Unit): boolean
    return self.health > 0
end

function Unit.damage(self: Unit): number
    return self.power
end

function Unit.takeHit(self: Unit, amount: number)
    self.health -= math.max(1, amount - self.armour)
end

function Unit.heal(self: Unit, amount: number)
    self.health = math.min(self.maxHealth, self.health + amount)
end

function Unit.act(self: Unit, _ally: Unit, enemy: Unit)
    enemy:takeHit(self:damage())
end

local function extend(parent: any): any
    local class = setmetatable({}, parent)
    class.__index = class
    return class
end

local Knight = extend(Unit)

function Knight.new()
    local self: any = setmetatable(Unit.new(140, 12, 4), Knight)
    self.shield = 3
    return self
end

function Knight:takeHit(amount: number)
    if self.shield > 0 then
        self.shield -= 1
        amount //= 2
    end
    Unit.takeHit(self, amount)
end

local Paladin = extend(Knight)

function Paladin.new()
    return setmetatable(Knight.new(), Paladin)
end

function Paladin:act(ally: Unit, enemy: Unit)
    ally:heal(3)
    Knight.act(self, ally, enemy)
end

local Archer = extend(Unit)

function Archer.new()
    local self: any = setmetatable(Unit.new(80, 18, 1), Archer)
    self.arrows = 8
    return self
end

function Archer:damage(): number
    if self.arrows == 0 then
        return self.power // 3
    end
    self.arrows -= 1
    return self.power
end

local Sniper = extend(Archer)

function Sniper.new()
    return setmetatable(Archer.new(), Sniper)
end

function Sniper:damage(): number
    local base = Archer.damage(self)
    return if self.arrows % 3 == 1 then base * 2 else base
end

local CLASSES = { Knight, Paladin, Archer, Sniper }

local function recruit(size: number): { Unit }
    local army = {}
    for _ = 1, size do
        table.insert(army, CLASSES[math.random(#CLASSES)].new())
    end
    return army
end

local function takeTurn(attackers: { Unit }, defenders: { Unit })
    for index, unit in attackers do
        if #defenders == 0 then
            return
        end
        local position = index % #defenders + 1
        local enemy = defenders[position]
        unit:act(attackers[index % #attackers + 1], enemy)
        if not enemy:isAlive() then
            table.remove(defenders, position)
        end
    end
end

math.randomseed(1)
local survivingHealth = 0
for _ = 1, BATTLES do
    local red, blue = recruit(24), recruit(24)
    while #red > 0 and #blue > 0 do
        takeTurn(red, blue)
        takeTurn(blue, red)
    end
    for _, unit in if #red > 0 then red else blue do
        survivingHealth += unit.health
    end
end

assert(survivingHealth == 207617)
