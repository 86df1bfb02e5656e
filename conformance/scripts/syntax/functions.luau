-- The forms of function declaration and call, with attributes.
local app = { ui = { button = { label = "ok" } } }
function app.ui.button.static(value) return value end
function app.ui.button:describe(suffix) return self.label .. suffix end
print(app.ui.button.static(1), app.ui.button:describe "!", app.ui.button.describe({ label = "no" }, "?"))

function global(a, b, c) return a, b, c end
print(global(), global(1), global(1, 2, 3, 4))

local assigned
function assigned() return "the local" end
print(assigned(), _G.assigned)

local function recursive(n) return if n == 0 then 0 else n + recursive(n - 1) end
local plain = function() return plain end
print(recursive(4), plain())

local function repeated(a, a) return a end
print(repeated(1, 2))

local function curry(a) return function(b) return function(c) return a .. b .. c[1] end end end
print(curry "x" [[y]] { "z" })

@native
local function fast() return "native" end
@deprecated
function app.old() return "deprecated" end
@[deprecated { use = "fast", reason = "slow" }, native]
local function listed() return "listed" end
@checked @native function stacked() return "stacked" end
print(fast(), app.old(), listed(), stacked(), (@native function() return "expression" end)())
