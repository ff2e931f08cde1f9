import type { ActdownBlock, Control, Page } from '../../core/page.ts'
import { isHttpUrl } from '../../core/url.ts'
import type { ActionDraft, ActionField } from '../../site/actions/action-config.ts'
import { addDraft, addField, type Drafts, UnsupportedActionError } from './drafts.ts'

const FORMATS: Record<string, ActionField['format']> = { email: 'email', url: 'uri', date: 'date' }
const OMITTED_TYPES = new Set(['hidden', 'password', 'file'])
const SEARCH_NAME = /^(?:q|s|query|search|keywords?)$/i

function toActionField({
  control,
  type = '',
  label,
  placeholder,
  required,
  options,
  values,
  value,
  more,
}: Control): ActionField {
  const choices = control === 'checkbox' && !options ? [String(value ?? 'on')] : (values ?? options)
  // An input with a datalist accepts any text, and a truncated option list is incomplete, so neither is an enum.
  const isEnum = (control !== 'input' || type === 'radio') && !more
  const allowedValues = isEnum && Array.isArray(choices) ? choices.filter(Boolean) : []
  const description = label ?? placeholder
  return {
    type: type === 'number' || type === 'range' ? 'number' : 'string',
    ...(description !== undefined && { description: String(description) }),
    ...(allowedValues.length > 0 && { enum: allowedValues }),
    ...(FORMATS[type] && { format: FORMATS[type] }),
    ...(required === true && { required }),
  }
}

function createFormDraft({ id, attrs, fields, body }: ActdownBlock, skipped: string[]): ActionDraft {
  const controls = Object.entries(fields as Record<string, Control>).map(([key, control]) => ({
    ...control,
    name: String(control.name ?? key),
  })) as (Control & { name: string })[]
  const inputControls = controls.filter(({ control, disabled }) => control !== 'submit' && !disabled)
  const isGet = attrs.method === 'get'
  if (attrs.method === 'dialog') throw new UnsupportedActionError('it only closes a dialog')
  if (inputControls.some(({ type, name }) => type === 'search' || (isGet && SEARCH_NAME.test(name)))) {
    throw new UnsupportedActionError('it is a search form, and the server has a tool for that')
  }
  const url = URL.parse(String(attrs.target ?? ''))
  if (!url) throw new UnsupportedActionError("its target is relative: set the page's URL with --base-url")
  if (!isHttpUrl(url)) throw new UnsupportedActionError('it is not sent over HTTP')
  const input: Record<string, ActionField> = {}
  for (const control of inputControls) {
    if (!OMITTED_TYPES.has(control.type ?? '')) addField(input, control.name, toActionField(control))
    else skipped.push(`form ${id}: its ${control.type} field ${control.name}, which the site may require`)
  }
  if (Object.keys(input).length === 0) throw new UnsupportedActionError('it has no supported field')
  // A browser replaces the query of a GET form's target, and never sends a fragment.
  Object.assign(url, { hash: '', ...(isGet && { search: '' }) })
  const submitLabel = controls.find(({ control }) => control === 'submit')?.label
  return {
    name: /^form(?:-\d+)?$/.test(id) && submitLabel ? String(submitLabel) : id,
    description: String(body || submitLabel || `Submits the form ${id}.`),
    method: isGet ? 'GET' : 'POST',
    url: url.href,
    bodyType: isGet ? 'query' : 'form',
    input,
  }
}

/** Drafts an action for each form of a page that was converted to actdown. */
export function suggestActions({ controls = [] }: Page): Drafts {
  const drafts: Drafts = { actions: [], skipped: [] }
  for (const form of controls.filter(({ type }) => type === 'form')) {
    addDraft(drafts, `form ${form.id}`, () => createFormDraft(form, drafts.skipped))
  }
  return drafts
}
