-- Debian 12 has Neovim 0.7, which lacks the two calls of the manual's set-up. These stand in for them.
-- luacheck: globals vim
if vim.fn.has("nvim-0.11") == 1 then return end

local configurations, client = {}, nil
function vim.lsp.config(name, configuration) configurations[name] = configuration end

function vim.lsp.enable(name)
  vim.api.nvim_create_autocmd("BufReadPost", {
    callback = function()
      client = client or vim.lsp.start_client { cmd = configurations[name].cmd, root_dir = vim.fn.getcwd() }
      vim.lsp.buf_attach_client(0, client)
    end,
  })
end
