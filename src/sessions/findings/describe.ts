import type { Localized } from '../../support/language.js';
import type { Finding } from './finding.js';

const count = (value: number) => value.toLocaleString('en');

export function describeFinding(finding: Finding): Localized {
  switch (finding.kind) {
    case 'stalled':
      return describeStall(finding);
    case 'overflow':
      return describeOverflow(finding);
    case 'aborted':
      return { en: 'The user stopped this call.', zh: '用户中止了此调用。' };
    case 'compaction_loop':
      return {
        en: `${finding.count} compactions in quick succession used ${count(finding.tokens)} tokens.`,
        zh: `连续压缩 ${finding.count} 次，共消耗 ${count(finding.tokens)} 个 token。`,
      };
    case 'repeated_read':
      return {
        en: `${finding.file} was read ${finding.count} times${finding.across_compactions ? ', across compactions' : ''}.`,
        zh: `${finding.file} 被读取了 ${finding.count} 次${finding.across_compactions ? '，其间发生过压缩' : ''}。`,
      };
    case 'duplicate_dispatch': {
      const { agent, task, orphans } = finding;
      return {
        en: `${agent} was started ${finding.count} times for “${task}”${orphans.length ? `; ${orphans.length} never finished` : ''}.`,
        zh: `${agent} 因“${task}”被启动了 ${finding.count} 次${orphans.length ? `，其中 ${orphans.length} 次未完成` : ''}。`,
      };
    }
  }
}

function describeStall({ reason, tool }: Finding & { kind: 'stalled' }): Localized {
  switch (reason) {
    case 'silent':
      return tool
        ? {
            en: `The call never finished: its ${tool} tool has not returned.`,
            zh: `调用未完成：${tool} 工具一直没有返回。`,
          }
        : { en: 'The stream went quiet and the call never finished.', zh: '响应流中断，调用一直没有完成。' };
    case 'timed_out':
      return { en: 'The stream timed out.', zh: '响应流超时。' };
    case 'cut_short':
      return { en: 'The stream ended early.', zh: '响应流提前结束。' };
    case 'retried':
      return { en: 'The stream broke off, and the call was tried again.', zh: '响应流中断，调用已重试。' };
  }
}

function describeOverflow(finding: Finding & { kind: 'overflow' }): Localized {
  switch (finding.reason) {
    case 'refused':
      return { en: 'The provider refused the prompt as too long.', zh: '提示词过长，被模型服务拒绝。' };
    case 'inferred':
      return {
        en: 'Compacted far below the threshold, as OpenCode 2 does when the provider refuses a prompt as too long.',
        zh: '在远低于阈值时发生压缩；OpenCode 2 在提示词因过长被拒绝后会这样做。',
      };
    case 'over_limit':
      return {
        en: `The context reached ${count(finding.tokens)} tokens, past the limit of ${count(finding.limit)}.`,
        zh: `上下文达到 ${count(finding.tokens)} 个 token，超过上限 ${count(finding.limit)}。`,
      };
  }
}
