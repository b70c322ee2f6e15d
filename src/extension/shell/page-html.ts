import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { currentLanguage } from './language.js';

/**
 * The empty document of a page. It holds no data: everything that a page shows arrives as messages.
 * Its script and styles stand in it, since a webview fetches each file by way of the workbench, which is slow.
 */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri, name: string): string {
  const nonce = randomBytes(16).toString('base64');
  const built = (file: string) => readFileSync(vscode.Uri.joinPath(assets, file).fsPath, 'utf8');
  const policy = [
    "default-src 'none'",
    `style-src 'nonce-${nonce}'`,
    `font-src ${webview.cspSource}`,
    `script-src 'nonce-${nonce}'`,
    `base-uri ${webview.cspSource}`,
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="${currentLanguage() === 'zh' ? 'zh-CN' : 'en'}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta property="csp-nonce" content="${nonce}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<base href="${webview.asWebviewUri(assets).toString()}/">
<style nonce="${nonce}">${built(`${name}.css`)}</style>
</head>
<body><div id="root"></div><script nonce="${nonce}">${built(`${name}.js`)}
//# sourceURL=shardwise/dist/webview/${name}.js
</script></body>
</html>`;
}
