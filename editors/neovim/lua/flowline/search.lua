--- :Flowline search, which lists the items that fit some words. The server matches and ranks.
local server = require('flowline.server')

local M = {}

---@param item table
---@return vim.quickfix.entry
local function entry(item)
  local heading = item.isDead and ('[%s] %s'):format(item.status, item.title) or item.title
  local parts = vim.tbl_filter(function(part)
    return type(part) == 'string' and part ~= ''
  end, { heading, item.clause or '', item.excerpt })
  return {
    filename = vim.uri_to_fname(item.uri),
    module = item.uid,
    lnum = item.line + 1,
    text = table.concat(parts, ' · '),
  }
end

---@param client vim.lsp.Client
---@param words string
function M.run(client, words)
  if words == '' then
    return server.warn('say what to search for, as in :Flowline search screen reader')
  end
  server.ask(client, 'flowline.search', { words }, function(found, why)
    if not found then
      return server.warn(why)
    end
    if #found.failedSources > 0 then
      server.warn('these sources were not searched: ' .. table.concat(found.failedSources, ', '))
    end
    if #found.items == 0 then
      return server.warn(('no item fits `%s`'):format(words))
    end
    local limit = found.isTruncated and (' (the best %d)'):format(#found.items) or ''
    local title = ':Flowline search ' .. words .. limit
    vim.fn.setqflist({}, ' ', { title = title, items = vim.tbl_map(entry, found.items) })
    vim.cmd('botright copen')
  end)
end

return M
