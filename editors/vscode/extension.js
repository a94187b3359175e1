// Starts `toyc lsp`. Everything else is the server's work.

const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

async function start() {
  const command = vscode.workspace.getConfiguration('toyc').get('path');
  client = new LanguageClient('toyc', 'toyc', { command, args: ['lsp', '--stdio'] }, {
    documentSelector: [{ language: 'toy' }, { language: 'kaleidoscope' }],
    initializationOptions: { hasGrammar: true },
  });
  await client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot start "${command}". Put toyc on PATH, or set toyc.path.`);
  });
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function restart() {
  await stop();
  await start();
}

function showIr() {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const at = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  return vscode.commands.executeCommand('toyc.showIr', at);
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand('toyc.showIrAtCursor', showIr),
    vscode.commands.registerCommand('toyc.restart', restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('toyc.path') && restart()),
  );
  return start();
};

exports.deactivate = stop;
