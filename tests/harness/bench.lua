-- What the benchmarks in tests/bench share: inputs, timing and tables. Each script there is run by
-- `make bench`, with an optional folder of .mir files as its argument.

local json = require "dkjson"
local t = require "harness"

local bench = { binary = t.binary, folder = arg[1] }

function bench.must_run(argv)
  local result = t.spawn(argv)
  assert(result.status == 0, table.concat(argv, " ") .. " failed:\n" .. result.err)
  return result
end

local must_run = bench.must_run

-- The median wall time of a whole process, in seconds. Slow commands get fewer runs.
function bench.time(argv)
  local words, report = {}, t.path "timing.json"
  for index, word in ipairs(argv) do
    words[index] = t.quote(word)
  end
  local function median(runs)
    local command = table.concat(words, " ")
    must_run { "hyperfine", "-N", "--ignore-failure", "--runs", runs, "--export-json", report, command }
    return json.decode(t.read(report)).results[1].median
  end
  local first = median(1)
  return first > 2 and first or median(math.floor(math.max(3, math.min(21, 0.5 / first))))
end

-- One run of a process, which must not fail for bad input: its seconds, and its peak resident MB.
function bench.measure(argv)
  local result = t.spawn { "sh", "-c", 'exec /usr/bin/time -f "%e %M" "$@" >/dev/null', "sh", table.unpack(argv) }
  assert(result.status ~= 2 and result.status < 126, table.concat(argv, " ") .. " failed:\n" .. result.err)
  local seconds, kilobytes = result.err:match "([%d.]+) (%d+)%s*$"
  return seconds + 0.0, kilobytes / 1024
end

function bench.memory(argv)
  return (select(2, bench.measure(argv)))
end

-- The command line that runs commands on a file.
function bench.batch(file, commands)
  return { bench.binary, table.unpack(t.batch_arguments(file, table.unpack(commands))) }
end

-- What mirdbg says of each function of an input, given those arguments.
function bench.answers(input, ...)
  local argv = { bench.binary, "--batch", "--json", "--llc=llc-22", input.path, ... }
  local answers = {}
  for line in t.spawn(table.move(input.flags, 1, #input.flags, #argv + 1, argv)).out:gmatch "[^\n]+" do
    local answer = json.decode(line)
    answers[#answers + 1] = answer and answer["function"] and answer or nil
  end
  return answers
end

function bench.share(part, whole)
  return ("%d of %d (%.1f%%)"):format(part, whole, 100 * part / math.max(whole, 1))
end

-- Each pass that LLVM has too: its name there, and the stage of its input.
bench.contests = {
  { "fold-copies", "si-fold-operands", "ssa" },
  { "saddr-to-vaddr", "si-fix-sgpr-copies", "isel" },
  { "expand-copies", "postrapseudos", "postra" },
}

function bench.size(path)
  local file <close> = assert(io.open(path))
  return file:seek "end"
end

-- An OpenCL kernel of hash rounds with a divergent branch now and then: about 10 instructions a round.
local function kernel_source(rounds)
  local lines = {
    "kernel void rounds(global uint *data, uint key) {",
    "  uint id = __builtin_amdgcn_workitem_id_x(), a = data[id], b = key, c = id, d = 7;",
  }
  for round = 1, rounds do
    lines[#lines + 1] = ("  a += (b << %d | b >> %d) ^ (c & d); d ^= a + %du; c += d * 5; b ^= c >> 3;"):format(
      round % 31 + 1,
      31 - round % 31,
      round * 2654435761 % (1 << 32)
    )
    if round % 16 == 0 then
      lines[#lines + 1] = ("  if (a & 8) data[id + %d] = b + data[c & 255];"):format(round)
    end
  end
  lines[#lines + 1] = "  data[id] = a + b + c + d;\n}"
  return table.concat(lines, "\n")
end

bench.stops = {
  isel = "-stop-before=si-fix-sgpr-copies",
  ssa = "-stop-before=si-fold-operands",
  prera = "-stop-before=greedy",
  postra = "-stop-before=postrapseudos",
  final = "-stop-after=branch-relaxation",
}

-- Compiles that kernel for gfx90a to a stage (isel, ssa, prera, postra, final), or to "ll".
function bench.compile(rounds, stage)
  local ir = t.path(("rounds%d.gfx90a.ll"):format(rounds))
  if not t.exists(ir) then
    local source = t.write("rounds.cl", kernel_source(rounds))
    local target = "--target=amdgcn-amd-amdhsa"
    must_run { "clang-22", target, "-mcpu=gfx90a", "-nogpulib", "-O2", "-S", "-emit-llvm", source, "-o", ir }
  end
  if stage == "ll" then
    return ir
  end
  local path = t.path(("rounds%d.gfx90a.%s.mir"):format(rounds, stage))
  must_run { "llc-22", "-mcpu=gfx90a", bench.stops[stage], ir, "-o", path }
  return path
end

-- Files at a stage, each as {path, name, flags}. They are the given folder's, or else two of our
-- own. A folder's file is at the stage if it is named NAME.GPU.STAGE.mir, or not in that way at all.
function bench.inputs(stage)
  local paths = {}
  if bench.folder then
    local suffix = stage == "ll" and "*.ll" or "*.mir"
    for path in must_run({ "find", "-L", bench.folder, "-maxdepth", "1", "-name", suffix }).out:gmatch "[^\n]+" do
      paths[#paths + 1] = (path:match "%.gfx%w+%.(%a+)%.mir$" or stage) == stage and path or nil
    end
    table.sort(paths)
  else
    paths = { bench.compile(100, stage), bench.compile(1000, stage) }
  end
  local inputs = {}
  for index, path in ipairs(paths) do
    local gpu = path:match "%.(gfx%w+)%." or t.ask(path, "function").gpu
    local flags = { "-mtriple=amdgcn-amd-amdhsa", "-mcpu=" .. gpu }
    inputs[index] = { path = path, name = path:match "[^/]*$", flags = flags }
  end
  return inputs
end

-- Starts a Markdown table, and gives the function that prints each row. Timings get two digits.
function bench.table(title, columns)
  print(("\n## %s\n\n| %s |\n|%s"):format(title, table.concat(columns, " | "), ("---|"):rep(#columns)))
  return function(...)
    local cells = { ... }
    for index, cell in ipairs(cells) do
      cells[index] = math.type(cell) == "float" and ("%.7g"):format(tonumber(("%.2g"):format(cell))) or tostring(cell)
    end
    print("| " .. table.concat(cells, " | ") .. " |")
    io.stdout:flush()
  end
end

bench.done = t.remove_scratch

return bench
