# The globals that selene knows: those of LuaJIT, and Neovim's.
base: lua51
globals:
  vim:
    any: true
