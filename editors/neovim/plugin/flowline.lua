if vim.g.loaded_flowline or vim.fn.has('nvim-0.11') == 0 then
  return
end
vim.g.loaded_flowline = true

vim.api.nvim_create_user_command('Flowline', function(invocation)
  require('flowline.command').run(invocation.args)
end, {
  desc = 'Search items, preview or regenerate a flow, list duties, fetch sources or restart',
  nargs = '+',
  complete = function(lead, line)
    local is_past_subcommand = line:find('Flowline%s+%S+%s') ~= nil
    return is_past_subcommand and {} or require('flowline.command').complete(lead)
  end,
})

vim.filetype.add({ pattern = { ['.*/templates/.*%.md%.txt'] = 'markdown' } })

require('flowline.grammars').load()
