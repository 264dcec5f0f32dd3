local server = require('flowline.server')

-- A plugin manager does not source plugin/ for a subfolder that is added to 'runtimepath' by hand.
vim.cmd.runtime('plugin/flowline.lua')
require('flowline').watch_buffers()

-- No filetypes are listed, since a UID can be mentioned in a file of any kind.
---@type vim.lsp.Config
return {
  cmd = { server.binary(), 'server' },
  root_dir = require('flowline.workspace').root_dir,
  init_options = { statusNotifications = true },
  handlers = { ['flowline/status'] = server.on_status },
  commands = {
    ['flowline.preview'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('flowline.preview').open(client, unpack(command.arguments))
    end,
    ['flowline.writeArtifacts'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      require('flowline.writing').regenerate(client, command.arguments)
    end,
    ['flowline.showCreated'] = function(command)
      require('flowline.writing').show_created(command.arguments[1])
    end,
    ['flowline.showReferences'] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      local items = vim.lsp.util.locations_to_items(command.arguments[3], client.offset_encoding)
      vim.fn.setqflist({}, ' ', { title = command.title, items = items })
      vim.cmd('botright copen')
    end,
  },
}
