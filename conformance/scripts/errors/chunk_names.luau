-- How a chunk's name appears in messages.
local long = string.rep("folder/", 50) .. "file.luau"
for _, name in { "=plain", "@path/file.luau", "other", "two\nlines", "", "=", "=" .. long, "@" .. long, long } do
    print(pcall(loadstring("error('run')", name)))
    print(loadstring("?", name))
end
print(pcall(loadstring("error('unnamed')")))
print(pcall(loadstring("local x\nerror('unnamed')")))
