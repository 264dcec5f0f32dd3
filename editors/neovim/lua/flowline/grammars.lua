--- Compiles our tree-sitter parsers into Neovim's cache, and loads them from there.
local CHECKOUT = require('flowline.server').CHECKOUT

local M = {}

M.LANGUAGES = { 'flowline_marker', 'flowline_filter', 'flowline_gql' }

--- Why a parser could not be built, by language.
---@type table<string, string>
M.faults = {}

local has_built = false

---@param language string
---@return string
local function sources(language)
  return ('%s/grammars/tree-sitter-%s/src'):format(CHECKOUT, language:gsub('_', '-'))
end

--- The name changes with the source, so that an update of the plugin never loads an old parser.
---@param language string
---@return string?
local function library(language)
  local source = vim.uv.fs_stat(sources(language) .. '/parser.c')
  return source
    and ('%s/flowline/%s-%d-%d.so'):format(
      vim.fn.stdpath('cache'),
      language,
      source.mtime.sec,
      source.size
    )
end

--- Loads the parsers that have been built.
function M.load()
  for _, language in ipairs(M.LANGUAGES) do
    local path = library(language)
    if path and vim.uv.fs_stat(path) then
      local is_loaded, why = pcall(vim.treesitter.language.add, language, { path = path })
      M.faults[language] = not is_loaded and tostring(why) or nil
    end
  end
end

--- Starts the compiler, unless the parser is built or cannot be. Gives what waits for it.
---@param language string
---@return fun()?
local function compile(language)
  local path = library(language)
  if path and vim.uv.fs_stat(path) then
    return
  end
  local compiler = vim.iter({ 'cc', 'gcc', 'clang' }):find(function(name)
    return vim.fn.executable(name) == 1
  end)
  if not path or not compiler then
    M.faults[language] = path and 'no C compiler was found' or sources(language) .. ' is missing'
    return
  end
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  -- Another Neovim may be building too, and must not load half a file.
  local partial = ('%s.%d'):format(path, vim.uv.os_getpid())
  local command = { compiler, '-shared', '-fPIC', '-I.', 'parser.c', '-o', partial }
  local process = vim.system(command, { cwd = sources(language) })
  return function()
    local outcome = process:wait()
    if outcome.code == 0 then
      vim.uv.fs_rename(partial, path)
    else
      M.faults[language] = ('%s failed: %s'):format(compiler, outcome.stderr)
    end
  end
end

--- Builds what is missing. It waits, since Neovim remembers for good that a parser was absent.
function M.build()
  if not has_built then
    has_built = true
    for _, finish in pairs(vim.tbl_map(compile, M.LANGUAGES)) do
      finish()
    end
    M.load()
  end
end

return M
