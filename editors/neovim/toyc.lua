-- Toy and Kaleidoscope in Neovim 0.11 or later. Copy this file into ~/.config/nvim/plugin/.

vim.filetype.add({ extension = { toy = 'toy' } })
for _, extension in ipairs({ 'ks', 'kal', 'k', 'kl', 'kls' }) do
  vim.filetype.add({ extension = { [extension] = 'kaleidoscope' } })
end

vim.lsp.config('toyc', {
  cmd = { 'toyc', 'lsp' },
  filetypes = { 'toy', 'kaleidoscope' },
  root_markers = { '.git' },
})
vim.lsp.enable('toyc')
