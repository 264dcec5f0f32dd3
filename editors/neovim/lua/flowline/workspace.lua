--- Decides which server, if any, is in charge of a buffer.
local M = {}

local MARKERS = { 'throughline.toml', '.beadloom', '.beads', 'flowline.toml' }

---@return string
local function cache()
  local base = vim.env.XDG_CACHE_HOME or vim.fs.normalize('~/.cache')
  return vim.env.TL_CACHE or vim.env.TL_COMPOSE_CACHE or vim.fs.joinpath(base, 'throughline/sources')
end

--- A cached source has a throughline.toml of its own, which must not start a second server.
---@param buffer integer
---@param on_dir fun(root: string)
function M.root_dir(buffer, on_dir)
  local running = vim.lsp.get_clients({ name = 'flowline' })[1]
  local root = vim.fs.root(buffer, MARKERS)
  if vim.fs.relpath(cache(), vim.api.nvim_buf_get_name(buffer)) then
    vim.bo[buffer].readonly = true
    vim.bo[buffer].modifiable = false
    root = running and running.root_dir or root
  end
  if root then
    on_dir(root)
  end
end

return M
