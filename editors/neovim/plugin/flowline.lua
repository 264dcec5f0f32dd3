if vim.g.loaded_flowline or vim.fn.has('nvim-0.11') == 0 then
  return
end
vim.g.loaded_flowline = true

vim.api.nvim_create_user_command('Flowline', function(invocation)
  require('flowline.command').run(invocation.args)
end, {
  desc = 'Preview a composition, list duties, fetch sources or restart the server',
  nargs = 1,
  complete = function(lead)
    return require('flowline.command').complete(lead)
  end,
})

vim.filetype.add({ pattern = { ['.*/templates/.*%.md%.txt'] = 'markdown' } })

require('flowline.grammars').load()
