--# uncaught
-- A syntax error anywhere means that nothing runs; the error text is the whole result.
print("never printed")
if true then
    print("unclosed")
