import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { request } from '../api/call.ts';
import type { ChatParams } from './useTimeline.ts';

const pauseMs = 400;
/** Browsers refuse a larger request that is to outlive its page. A character takes up to six bytes in JSON. */
const keepaliveCharacters = 10_000;

/** What this page last typed in each conversation. It is newer than what the controller answers. */
const typed = new Map<string, string>();

const additions = new Map<string, string>();

/** Puts text after whatever is in a conversation's composer, when that is next shown. Nothing is sent. */
export function addToUnsent(chatId: string, text: string): void {
  additions.set(chatId, text);
}

/** The text in a conversation's composer. The controller keeps it, sealed, since a browser would keep it in the clear. */
export function useUnsent({ applicationId, chatId }: ChatParams, saved: string): [string, (text: string) => void] {
  const [text, setText] = useState(typed.get(chatId) ?? saved);
  const pending = useRef<{ timer: number; save(): void }>(null);

  useEffect(() => {
    const saveNow = () => pending.current?.save();
    addEventListener('pagehide', saveNow);
    return () => removeEventListener('pagehide', saveNow);
  }, []);

  const append = useEffectEvent((added: string) => change(text.trim() ? `${text.trimEnd()}\n\n${added}` : added));
  useEffect(() => {
    const added = additions.get(chatId);
    additions.delete(chatId);
    if (added) append(added);
  }, [chatId]);

  function change(text: string): void {
    setText(text);
    typed.set(chatId, text);
    const save = () => {
      pending.current = null;
      // If this fails the text is still on screen, and the next keystroke tries again.
      request(
        conversationRoutes.saveUnsent,
        { applicationId, chatId, body: { text } },
        { keepalive: text.length < keepaliveCharacters },
      ).catch(() => {});
    };
    clearTimeout(pending.current?.timer);
    pending.current = { save, timer: window.setTimeout(save, text ? pauseMs : 0) };
  }

  return [text, change];
}
