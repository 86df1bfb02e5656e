--# uncaught
-- An uncaught error ends the script, with the output so far kept.
local inventory = { slots = {} }
print("before")
print(inventory.slots[1].name)
print("after")
