--- Decides which server, if any, is in charge of a buffer, and whether the buffer may be edited.
local server = require('flowline.server')

local M = {}

local MARKERS =
  { 'throughline.toml', '.beadloom', '.beads', 'flowline.toml', 'bundle.md', 'bundle.yaml' }

--- The search below a repository's root must not be felt when a file is opened.
local SEARCH = { depth = 3, entries = 5000 }

--- Each list of patterns tells a composition of one form. The server has the last word.
local COMPOSITIONS = {
  yaml = { '\ncomposition:' },
  markdown = { '\n#[^\n]*Intent', '\n#[^\n]*Agents' },
  json = { '"intent"%s*:', '"agents"%s*:' },
}

---@param folder string?
---@param path string
---@return boolean
local function is_within(folder, path)
  return folder ~= nil and vim.fs.relpath(folder, path) ~= nil
end

---@param folder string
---@return boolean
local function is_marked(folder)
  return vim.iter(MARKERS):any(function(name)
    return vim.uv.fs_stat(vim.fs.joinpath(folder, name)) ~= nil
  end)
end

---@type table<string, boolean>
local searched = {}

---@param repository string
---@return boolean
local function has_project_below(repository)
  local function is_worth_entering(folder)
    local name = vim.fs.basename(folder)
    return not vim.startswith(name, '.') and name ~= 'node_modules' and name ~= 'target'
  end
  if searched[repository] == nil then
    local entries = vim.fs.dir(repository, { depth = SEARCH.depth, skip = is_worth_entering })
    searched[repository] = vim.iter(entries):take(SEARCH.entries):any(function(path)
      return vim.list_contains(MARKERS, vim.fs.basename(path))
    end)
  end
  return searched[repository]
end

---@param buffer integer
---@return boolean
local function is_composition(buffer)
  if vim.api.nvim_buf_get_name(buffer):find('%.idd%.%a+$') then
    return true
  end
  local patterns = COMPOSITIONS[vim.bo[buffer].filetype]
  local text = patterns
    and '\n' .. table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 500, false), '\n')
  return patterns ~= nil
    and vim.iter(patterns):all(function(pattern)
      return text:find(pattern) ~= nil
    end)
end

--- The repository, if it holds a project; outside one, the outermost project. The home folder is
--- never a root, although bd keeps a .beads there and some people keep it in git.
---@param buffer integer
---@return string?
function M.project_root(buffer)
  local home, outermost = vim.fs.normalize('~'), nil
  for folder in vim.fs.parents(vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))) do
    if folder == home then
      break
    end
    outermost = is_marked(folder) and folder or outermost
    if vim.uv.fs_stat(vim.fs.joinpath(folder, '.git')) then
      return (outermost or has_project_below(folder)) and folder or nil
    end
  end
  return outermost
end

--- Asks a server a question about a buffer's file.
---@param client vim.lsp.Client
---@param question 'flowline.isBorrowed'|'flowline.isInSource'
---@param buffer integer
---@param on_answer fun(is_so: boolean) not called if the buffer has gone meanwhile
local function ask_about(client, question, buffer, on_answer)
  server.ask(client, question, { vim.uri_from_bufnr(buffer) }, function(answer)
    if vim.api.nvim_buf_is_loaded(buffer) then
      on_answer(answer == true)
    end
  end)
end

--- Finds the last of `clients` that has a buffer's file in its cache, templates or path sources.
---@param clients vim.lsp.Client[]
---@param buffer integer
---@param on_answer fun(client: vim.lsp.Client?)
local function find_reader(clients, buffer, on_answer)
  local client = table.remove(clients)
  if not client then
    return on_answer(nil)
  end
  ask_about(client, 'flowline.isBorrowed', buffer, function(is_borrowed)
    if is_borrowed then
      return on_answer(client)
    end
    ask_about(client, 'flowline.isInSource', buffer, function(is_in_source)
      if is_in_source then
        return on_answer(client)
      end
      find_reader(clients, buffer, on_answer)
    end)
  end)
end

--- A source's file stays with the server that reads it, although the source has a throughline.toml
--- of its own. Another server would keep unsaved edits from the projects that they bear on.
---@param buffer integer
---@param on_dir fun(root: string?)
function M.root_dir(buffer, on_dir)
  local path = vim.api.nvim_buf_get_name(buffer)
  if path == '' or path:find('^%a[%w+.-]*://') then
    return
  end
  local candidates = server.clients()
  local owner = vim.iter(candidates):find(function(client)
    return is_within(client.root_dir, path)
  end)
  local known = vim.b[buffer].flowline_root or owner and owner.root_dir
  if known then
    return on_dir(known)
  end
  -- The server of the buffer that was just left comes first.
  vim.list_extend(candidates, server.clients(math.max(vim.fn.bufnr('#'), 0)))
  find_reader(candidates, buffer, function(reader)
    local root = reader and reader.root_dir or M.project_root(buffer)
    if root or is_composition(buffer) then
      on_dir(root)
    end
  end)
end

--- Keeps a buffer with its root across restarts, and locks it if an edit there would be lost.
---@param client vim.lsp.Client
---@param buffer integer
function M.adopt(client, buffer)
  vim.b[buffer].flowline_root = client.root_dir
  ask_about(client, 'flowline.isBorrowed', buffer, function(is_borrowed)
    if is_borrowed then
      vim.bo[buffer].readonly = true
      vim.bo[buffer].modifiable = false
    end
  end)
end

return M
