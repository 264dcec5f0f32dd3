local workspace = require('flowline.workspace')

-- No filetypes are listed, since a UID can be mentioned in a file of any kind.
---@type vim.lsp.Config
return {
  cmd = { 'flowline', 'server' },
  root_dir = workspace.root_dir,
}
