--- Saving files, which a server cannot ask of an editor.
local server = require('flowline.server')

local M = {}

local SAVE, SKIP = 'Save and regenerate', 'Regenerate without them'

---@param uri string
local function save(uri)
  vim.api.nvim_buf_call(vim.uri_to_bufnr(uri), function()
    vim.cmd.update()
  end)
end

--- Neovim creates the file empty, and keeps its text in a hidden buffer.
---@param uri string
function M.show_created(uri)
  vim.lsp.util.show_document({ uri = uri }, 'utf-8', { focus = true })
  save(uri)
end

--- Writes the generated files of one flow, or of all. The server says what it wrote.
---@param client vim.lsp.Client
---@param flow string[] its root, or nothing
function M.regenerate(client, flow)
  local function write()
    server.ask(client, 'flowline.writeArtifacts', flow, function(reports, why)
      if not reports or #reports == 0 then
        server.warn(why or 'no agent flow was found; one starts with .beadloom/flow.yml')
      end
    end)
  end
  server.ask(client, 'flowline.unsavedInputs', flow, function(unsaved, why)
    if not unsaved then
      return server.warn(why)
    elseif #unsaved == 0 then
      return write()
    end
    local names = vim.tbl_map(function(uri)
      return vim.fn.fnamemodify(vim.uri_to_fname(uri), ':.')
    end, unsaved)
    local prompt = ('Save your edits in %s first?'):format(table.concat(names, ', '))
    vim.ui.select({ SAVE, SKIP }, { prompt = prompt, format_item = tostring }, function(choice)
      if choice == SAVE then
        vim.iter(unsaved):each(save)
      end
      if choice then
        write()
      end
    end)
  end)
end

return M
