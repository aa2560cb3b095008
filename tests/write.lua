-- Writing .mir: what is kept, what is brought up to date, and that no file is ever lost.

local t = require "harness"

local syntax = t.root .. "/tests/data/syntax.mir"

local function written(file, ...)
  local _, path = t.body_after(file, ...)
  return t.read(path), path
end

local function replace(text, old, new)
  local first, last = text:find(old, 1, true)
  return text:sub(1, assert(first, old) - 1) .. new .. text:sub(last + 1)
end

t.case("an edit changes only its line, and keeps the line's comment", function()
  local text = written(syntax, "edit %1 %1:vgpr_32 = V_MOV_B32_e32 5")
  t.equal(text, replace(t.read(syntax), "%stack.0.slot,", "5,"))
end)

t.case("the comments round an erased instruction stay", function()
  local file = t.mir { "; CHECK: first\nS_NOP 1\n; CHECK: second\nS_NOP 2\n; last" }
  t.equal(t.body_after(file, "erase bb.0:0", "erase bb.0:0"), "; CHECK: first\n; CHECK: second\n; last")
end)

t.case("the registers list follows new registers and new classes", function()
  local text, path = written(syntax, "edit %2 %2:sreg_64_xexec = S_MOV_B64 0", "insert %3 %7:sreg_32 = S_MOV_B32 1")
  t.contains(text, "  - id: 2\n    class: sreg_64_xexec\n")
  t.contains(text, "  - { id: 6, class: sreg_64 }\n  - { id: 7, class: sreg_32 }\nstack:")
  t.llc_accepts(path)
end)

t.case("a changed class is respelled wherever it was written", function()
  local file = t.mir { "%0:sreg_32 = S_MOV_B32 1\nS_NOP 0,   implicit %0\nS_ENDPGM 0, implicit %0:sreg_32" }
  t.equal_lines(
    t.body_after(file, "edit %0 %0:sgpr_32 = S_MOV_B32 1"),
    "%0:sgpr_32 = S_MOV_B32 1\nS_NOP 0,   implicit %0\nS_ENDPGM 0, implicit %0"
  )
end)

t.case("a register whose only def is erased keeps its class", function()
  local body, path = t.body_after(t.mir { "%0:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0, implicit undef %0" }, "erase %0")
  t.equal(body, "S_ENDPGM 0, implicit undef %0:sreg_32")
  t.llc_accepts(path)
end)

t.case("a class that only an edited line spelled is spelled on another", function()
  local file = t.mir { "%1 = IMPLICIT_DEF\n%12:vgpr_32 = COPY %1\n%1:vgpr_32 = COPY %12\nS_ENDPGM 0, implicit %1" }
  local body, path = t.body_after(file, "edit bb.0:2 %2:vgpr_32 = COPY %12")
  t.contains(body, "%1:vgpr_32 = IMPLICIT_DEF")
  t.llc_accepts(path)
end)

t.case("bundles keep their braces through edits", function()
  local file = t.mir { "BUNDLE {\nS_NOP 1\nS_NOP 2\n}\nS_NOP 3" }
  t.equal(t.body_after(file, "insert bb.0:2 S_NOP 9"), "BUNDLE {\nS_NOP 1\nS_NOP 9\nS_NOP 2\n}\nS_NOP 3")
  t.equal(t.body_after(file, "erase bb.0:2"), "BUNDLE {\nS_NOP 1\n}\nS_NOP 3")
  t.equal(t.body_after(file, "erase bb.0:0"), "S_NOP 1 {\nS_NOP 2\n}\nS_NOP 3")
  t.equal(t.body_after(file, "erase bb.0:1", "erase bb.0:1"), "BUNDLE\nS_NOP 3")
end)

t.case("undo gives back the file byte for byte", function()
  local blur = t.root .. "/examples/blur.mir"
  assert(written(blur, "run fold-copies,split") ~= t.read(blur))
  t.equal(written(blur, "run fold-copies,split", "undo --all"), t.read(blur))
end)

t.case("write replaces the file that was opened, and another only with --force", function()
  local file, other = t.mir { "S_NOP 1\nS_ENDPGM 0" }, t.write("other.mir", "precious")
  local result = t.batch(file, "erase", "write " .. other)
  t.equal(result.status, 2)
  t.contains(result.err, "exists; add --force")
  t.equal(t.read(other), "precious")
  t.equal(t.batch(file, "erase", "write --force " .. other, "write", "write").status, 0)
  t.equal(t.body(t.read(file)), "S_ENDPGM 0")
  t.equal(t.read(other), t.read(file))
end)

t.case("write does not replace changes that someone else made", function()
  local file = t.mir { "S_NOP 1" }
  local result = t.batch(file, ("lua io.open(%q, 'a'):write('# theirs'):close()"):format(file), "erase", "write")
  t.contains(result.err, "has changed since it was read")
  t.contains(t.read(file), "# theirs")
end)

t.case("write keeps a link and the file's mode", function()
  local file, link = t.mir { "S_NOP 1\nS_ENDPGM 0" }, t.path "link.mir"
  t.spawn { "chmod", "664", file }
  t.spawn { "ln", "-s", file, link }
  t.equal(t.batch(link, "erase", "write").status, 0)
  t.equal(t.body(t.read(file)), "S_ENDPGM 0")
  t.equal(t.spawn({ "stat", "-c", "%F %a", link, file }).out, "symbolic link 777\nregular file 664\n")
end)

t.case("write keeps a dangling link a link, and makes the file that it leads to", function()
  local file, link, second = t.mir { "S_ENDPGM 0" }, t.path "dangling.mir", t.path "second.mir"
  t.spawn { "ln", "-s", "second.mir", link }
  t.spawn { "ln", "-s", "target.mir", second }
  t.equal(t.batch(file, "write " .. link).status, 0)
  t.equal(t.read(t.path "target.mir"), t.read(file))
  t.equal(t.spawn({ "stat", "-c", "%F", link, second }).out, "symbolic link\nsymbolic link\n")
  t.spawn { "ln", "-s", "ring", t.path "ring" }
  t.contains(t.batch(file, "write " .. t.path "ring").err, "Too many levels")
end)

-- Each way to replace a file, as the arguments that do it: the command, and the filter onto its own
-- input and onto another file. The folder holds only that file, with `old` in it.
local function each_way_to_replace(old, try)
  local blur = t.root .. "/examples/blur.mir"
  for name, way in pairs {
    write = function(file) return { "--batch", blur, "-e", "run fold-copies", "-e", "write --force " .. file } end,
    ["filter in place"] = function(file) return { "-run-pass=fold-copies", file, "-o", file } end,
    filter = function(file) return { "-run-pass=fold-copies", blur, "-o", file } end,
  } do
    local folder = t.path()
    t.spawn { "mkdir", folder }
    local file = t.write(folder:match "[^/]*$" .. "/out.mir", name == "filter in place" and t.read(blur) or old)
    try { name = name, folder = folder, file = file, old = t.read(file), arguments = way(file) }
  end
end

local function folded_blur()
  return t.mirdbg({ "-run-pass=fold-copies", t.root .. "/examples/blur.mir" }).out
end

t.case("a write that runs out of room leaves the old file whole, and nothing beside it", function()
  each_way_to_replace("precious\n", function(way)
    local result = t.spawn { "sh", "-c", 'ulimit -f 8; exec "$@"', "sh", t.binary, table.unpack(way.arguments) }
    t.equal(result.status, 2)
    t.contains(result.err, "cannot write " .. way.file)
    t.contains(result.err, "File too large")
    t.equal(t.read(way.file), way.old)
    t.equal(t.spawn({ "ls", "-A", way.folder }).out, "out.mir\n")
  end)
end)

t.case("a signal during a write waits until the file is whole", function()
  t.needs "cc"
  local library, hangup, kill = t.path "signal-midway.so", 1, 9
  local source = t.root .. "/tests/data/signal-midway.c"
  t.equal(t.spawn({ "cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl" }).status, 0)
  local function interrupt(way, signal)
    local env = { LD_PRELOAD = library, SIGNAL = signal, ASAN_OPTIONS = "verify_asan_link_order=0" }
    t.equal(t.spawn({ env = env, t.binary, table.unpack(way.arguments) }).status, 128 + signal)
  end
  each_way_to_replace(("# precious\n"):rep(10000), function(way)
    interrupt(way, hangup)
    t.equal(t.read(way.file), folded_blur())
    t.equal(t.spawn({ "ls", "-A", way.folder }).out, "out.mir\n")
  end)
  each_way_to_replace("precious\n", function(way)
    interrupt(way, kill)
    t.equal(t.read(way.file), way.old)
  end)
end)

t.case("a read-only folder or file is an error, and the old file is whole", function()
  t.needs "setpriv"
  -- Root writes anywhere until it gives up that right.
  local user = t.spawn({ "id", "-u" }).out == "0\n" and "--bounding-set=-dac_override" or "--nnp"
  local function refused(way, locked)
    t.spawn { "chmod", "a-w", locked }
    local result = t.spawn { "setpriv", user, "--inh-caps=-dac_override", t.binary, table.unpack(way.arguments) }
    t.spawn { "chmod", "u+w", locked }
    t.equal(result.status, 2)
    t.contains(result.err, "Permission denied")
    t.equal(t.read(way.file), way.old)
  end
  each_way_to_replace("precious\n", function(way)
    refused(way, way.file)
    refused(way, way.folder)
  end)
end)

t.case("a pipe that its reader has closed is an error, and the work is kept", function()
  local file, pipe = t.mir { ("S_NOP 0\n"):rep(20000) }, t.path "pipe"
  t.spawn { "mkfifo", pipe }
  local script = ': <"$2" & exec "$0" --batch "$1" -e erase -e "write $2" -e write'
  local result = t.spawn { "sh", "-c", script, t.binary, file, pipe }
  t.equal(result.status, 2)
  t.contains(result.err, "Broken pipe")
  t.equal(t.ask(file, "function").instructions, 19999)
end)

t.case("a filter that fails at a later function writes nothing", function()
  t.needs "llc-22"
  local text = t.read(t.mir { name = "good", "S_ENDPGM 0" }) .. t.read(t.mir { name = "bad", "S_NO_SUCH 0" })
  local out = t.write(nil, "precious")
  local result = t.mirdbg { "-run-pass=llc:dead-mi-elimination", t.write(nil, text), "-o", out }
  t.equal(result.status, 2)
  t.contains(result.err, " in bad: ")
  t.equal(t.read(out), "precious")
end)

t.case("a filter holds one function at a time, and writes what the commands would", function()
  t.needs "/usr/bin/time"
  local body = "%0:sreg_32 = S_MOV_B32 1\n%1:vgpr_32 = V_MOV_B32_e32 %0, implicit $exec\n" .. ("S_NOP 0\n"):rep(500)
  local one, copies = t.read(t.mir { name = "NAME", body }), {}
  for index = 1, 400 do
    copies[index] = one:gsub("NAME", "f" .. index)
  end
  local file = t.write(nil, table.concat(copies))
  local function filter(...)
    local env = { ASAN_OPTIONS = "quarantine_size_mb=0" }
    local result = t.spawn { env = env, "/usr/bin/time", "-f", "%M", t.binary, "-run-pass=fold-copies", file, ... }
    return result.out:match "# RUN.*", tonumber(result.err)
  end
  local streamed, less = filter()
  local held, more = filter("-e", "function")
  assert(streamed == held and streamed ~= t.read(file))
  assert(less + 15000 < more, ("%d kB against %d kB"):format(less, more))
end)

t.case("a filter's output replaces all of a longer file", function()
  local file, out = t.mir { "S_ENDPGM 0" }, t.write("longer.mir", ("# old\n"):rep(1000))
  t.equal(t.mirdbg({ "-run-pass=none", "-o", out, file }).status, 0)
  t.equal(t.read(out), t.read(file))
end)

t.case("a full device and a missing folder are errors", function()
  t.contains(t.mirdbg({ "-run-pass=none", "-o", "/dev/full", syntax }).err, "No space left")
  t.equal(t.spawn({ "sh", "-c", '"$0" --batch -e list "$1" >/dev/full', t.binary, syntax }).status, 2)
  local result = t.batch(syntax, "erase", "write " .. t.path "no/such.mir", "history")
  t.contains(result.err, "cannot write")
  t.contains(result.out, ">    1  erase")
end)

t.done()
