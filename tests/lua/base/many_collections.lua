-- The intervals of the stressed collector grow with each collection, but not without bound.
for _ = 1, 6000 do collectgarbage("step") end
